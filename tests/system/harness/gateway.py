"""What the webhook provider's own gateway sends back, and a stand-in for OpenMRS's REST API."""
import base64
import hmac
import json
import re
import time
import uuid

from .centre import PHONE
from .peers import HttpPeer
from .programs import http


class Gateway:
    SECRET = "gateway-secret"

    def __init__(self, centre, provider="hook"):
        self.centre = centre
        self.provider = provider

    def call(self, hook, content, key=None, secret=SECRET, age=0):
        body = json.dumps(content)
        key = key or str(uuid.uuid4())
        timestamp = str(int(time.time() - age))
        digest = hmac.digest(secret.encode(), f"{key}.{timestamp}.{body}".encode(), "sha256")
        return http(f"{self.centre.url}/hooks/{self.provider}/{hook}", body,
                    {"webhook-id": key, "webhook-timestamp": timestamp,
                     "webhook-signature": "v1," + base64.b64encode(digest).decode()})[0]

    def receipt(self, message, status):
        assert self.call("receipt", {"id": message["id"], "status": status}) == 200

    def reply(self, text, sender=PHONE, key=None):
        """Gives what the centre made of it."""
        assert self.call("reply", {"from": sender, "text": text}, key) == 200
        return self.centre.rows("replies", "--all")[0]


def code_in(message):
    return re.search(r"code (\d{3})", message["text"])[1]


class RestApi(HttpPeer):
    """Cancels as each appointments module is documented to, and locks an account as core does."""

    def __init__(self, openmrs):
        super().__init__()
        self.openmrs = openmrs
        self.failed_logins = 0
        self.status_route = "appointments/(.+)/status-change"
        self.answer = self.serve
        self.settings = {"openmrs_url": f"{self.url}/openmrs", "openmrs_user": "clinicwire",
                         "openmrs_password": "Rest-secret1"}

    def serve(self, request):
        login = base64.b64decode(request.headers["Authorization"].split()[1])
        known = login == b"clinicwire:Rest-secret1" and self.failed_logins < 7
        self.failed_logins = 0 if known else self.failed_logins + 1
        path = request.path.removeprefix("/openmrs/ws/rest/v1/")
        if path == "session":
            return 200, {"authenticated": known}
        if not known:
            return 401
        if found := re.fullmatch(self.status_route, path):
            self.openmrs.edit(found[1], status=json.loads(request.body)["toStatus"])
        elif found := re.fullmatch("appointmentscheduling/appointment/(.+)", path):
            self.openmrs.sql("UPDATE appointmentscheduling_appointment SET status = %s"
                             " WHERE uuid = %s", json.loads(request.body)["status"], found[1])
        return (200, {}) if found else 404
