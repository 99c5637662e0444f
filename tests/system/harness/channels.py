"""Stand-ins for Meta's Cloud API and for SMS Gateway for Android, from their contracts."""
import base64
import hmac
import json
import re
import uuid

from .basics import until
from .centre import PHONE
from .peers import HANG_UP, HttpPeer
from .programs import http
from .repeats import Text


class Channel(HttpPeer):
    """`faults` are what the next calls meet. `taken` is what would reach patients."""

    def __init__(self, centre):
        super().__init__()
        self.centre = centre
        self.faults = []
        self.taken = []
        self.answer = self.serve

    def serve(self, request):
        if request.headers["Authorization"] != self.LOGIN:
            return self.REFUSALS["login"]
        if request.method != "POST":
            return self.look_up(request)
        fault = self.faults.pop(0) if self.faults else None
        if fault in self.REFUSALS:
            return self.REFUSALS[fault]
        answer = self.take(request, json.loads(request.body))
        if fault == "stall":
            self.stall(request)
        return HANG_UP if fault else answer

    def accepted(self):
        return [self.text_in(body) for body in self.taken]

    def await_taken(self, count):
        until(lambda: len(self.taken) >= count)
        assert len(self.taken) == count
        return self.taken[-1]

    def post(self, body, headers):
        return http(f"{self.centre.url}/hooks/{self.NAME}/reply", body, headers)[0]


class Meta(Channel):
    NAME = "whatsapp"
    NUMBER_ID = "106540352242922"
    LOGIN = "Bearer token"
    REFUSALS = {"login": (401, {"error": {"code": 190}}),
                "credit": (400, {"error": {"code": 131042}}),
                "throttle": (400, {"error": {"code": 130429}}),
                "absent": (400, {"error": {"code": 131026}})}
    SETTINGS = {"phone_number_id": NUMBER_ID, "access_token": "token", "app_secret": "secret",
                "verify_token": "words"}

    def user_id(self, number):
        """Meta drops the 9 of an Argentine mobile, as it changes some other numbers."""
        return re.sub("^549", "54", number[1:])

    def take(self, request, body):
        assert request.path == f"/{self.NUMBER_ID}/messages"
        self.taken.append(body)
        return 200, {"messaging_product": "whatsapp",
                     "contacts": [{"input": body["to"], "wa_id": self.user_id(body["to"])}],
                     "messages": [{"id": f"wamid.{len(self.taken)}"}]}

    def text_in(self, body):
        """A template's buttons are left out, since they name the message."""
        words = body.get("text") or [body["template"]["name"], body["template"]["language"],
                                     body["template"]["components"][:1]]
        return Text(body["to"], json.dumps(words), body["biz_opaque_callback_data"].split(".")[0])

    def deliver(self, content, secret=b"secret"):
        body = json.dumps(content)
        digest = hmac.digest(secret, body.encode(), "sha256").hex()
        return self.post(body, {"X-Hub-Signature-256": f"sha256={digest}"})

    def batch(self, *values, number_id=NUMBER_ID):
        common = {"messaging_product": "whatsapp",
                  "metadata": {"display_phone_number": "15550783881", "phone_number_id": number_id}}
        return {"object": "whatsapp_business_account", "entry": [
            {"id": "1", "changes": [{"field": "messages", "value": {**common, **value}}]}
            for value in values]}

    def tell(self, *values, **options):
        assert self.deliver(self.batch(*values, **options)) == 200

    def status(self, sent, status, code=None):
        return {"statuses": [{
            "id": f"wamid.{self.taken.index(sent) + 1}", "status": status, "timestamp": "1",
            "recipient_id": self.user_id(sent["to"]),
            **({"errors": [{"code": code}]} if code else {}),
            "biz_opaque_callback_data": sent["biz_opaque_callback_data"]}]}

    def text(self, words, sender=PHONE):
        return {"messages": [{"id": str(uuid.uuid4()), "from": sender[1:], "type": "text",
                              "text": {"body": words}}]}

    def tap(self, sent, label):
        """From a user whose number is hidden."""
        button = sent["template"]["components"][1 + ["Confirm", "Cancel"].index(label)]
        return {"messages": [{"id": str(uuid.uuid4()), "from_user_id": "KE.1", "type": "button",
                              "button": {"text": label,
                                         "payload": button["parameters"][0]["payload"]}}]}


class Handset(Channel):
    NAME = "android"
    LOGIN = "Basic " + base64.b64encode(b"sms:secret").decode()
    REFUSALS = {"login": 401, "throttle": 503}
    SETTINGS = {"username": "sms", "password": "secret", "signing_key": "key", "replies": "yes",
                "interval": "0s"}

    def __init__(self, centre):
        super().__init__(centre)
        self.phones = ["phone-1"]
        self.list_path = "/devices"
        self.states = {}

    def take(self, request, body):
        assert request.path == "/messages" and len(body["id"]) <= 36
        # The relay would pick any of the phones, and an id is unique only for each.
        assert body["deviceId"]
        if body["deviceId"] not in self.phones:
            return 400, {"message": "failed to select device: record not found"}
        if body["id"] in self.states:
            return 409
        self.states[body["id"]] = "Pending"
        self.taken.append(body)
        return 202, {"id": body["id"], "state": "Pending"}

    def text_in(self, body):
        return Text(body["phoneNumbers"][0], body["textMessage"]["text"], body["id"].split("-")[0])

    def look_up(self, request):
        if request.path == self.list_path:
            return 200, [{"id": each, "name": "Tecno", "lastSeen": "2026-12-30T08:00:00Z"}
                         for each in self.phones]
        name = request.path.removeprefix("/messages/")
        if name not in self.states:
            return 404
        if request.method == "DELETE":
            if self.states[name] != "Pending":
                return 409
            self.states[name] = "Cancelling"
        return 200, {"id": name, "state": self.states[name]}

    def come_online(self):
        """The phone drops what was recalled, with no webhook, and gives the texts that it sends."""
        sent = []
        for each in reversed(self.taken):
            state = self.states[each["id"]]
            if state == "Cancelling":
                self.states[each["id"]] = "Cancelled"
            if state == "Pending":
                self.states[each["id"]] = "Sent"
                self.report("sms:sent", messageId=each["id"])
                sent.append(each["textMessage"]["text"])
        return sent

    def report(self, name, key=b"key", device="phone-1", **payload):
        body = json.dumps({"id": str(uuid.uuid4()), "event": name, "deviceId": device,
                           "payload": payload})
        digest = hmac.digest(key, f"{body}1700000000".encode(), "sha256").hex()
        return self.post(body, {"X-Signature": digest, "X-Timestamp": "1700000000"})


def open_channel(kind, centre, closing, then=",hook", tenant=None, **settings):
    """With the tenant `clinic`, and every role running."""
    peer = closing(kind(centre))
    centre.go_public()
    centre.quick.add_provider(kind.NAME, kind.NAME, url=peer.url, **{**kind.SETTINGS, **settings})
    centre.quick.add_tenant(provider=kind.NAME + then, **(tenant or {}))
    centre.roles = centre.start(port=centre.port, retry_wait="50ms")
    return peer


def provider_row(centre, name):
    return next(row for row in centre.quick.rows("provider", "list") if row["name"] == name)
