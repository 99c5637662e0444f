"""A site whose patients write back, whose staff answer them, and whose lead makes announcements."""
import hashlib
import itertools
import json
import time
from http.client import HTTPException
from types import SimpleNamespace

from harness.basics import day
from harness.gateway import Gateway
from harness.programs import http

from .bookings import booking, persist

PHONES = "+2547130"
PATIENTS_A_DAY = 4
DAYS_AT_ONCE = 3
# Past the furthest that the centre's clock is moved, so that no reminder falls due.
FIRST_DAY = 30
PATIENCE = 600


def awaiting(probe, what):
    deadline = time.monotonic() + PATIENCE
    while not probe():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        yield True


class Desk:
    """Each patient has a phone of their own. What the centre did not acknowledge is repeated."""

    def __init__(self, world, site):
        self.world = world
        self.site = site
        self.token = world.centre.token("lead")
        self.webs = itertools.cycle(["web1", "web2"])
        self.phones = {}
        self.starts = {}
        self.replies = set()
        # By appointment and kind: what was typed, and what the centre has undertaken to send.
        self.typed = {}
        self.owed = set()

    def work(self, closing_time):
        """Each day's patients are a conversation, which yields whenever it has to wait."""
        days = itertools.count(FIRST_DAY)
        conversations = [self.converse(day(next(days)))]
        while conversations:
            time.sleep(0.5)
            conversations = [each for each in conversations if next(each, False)]
            while len(conversations) < DAYS_AT_ONCE and not closing_time.is_set():
                conversations.append(self.converse(day(next(days))))

    def converse(self, start):
        uuids = [self.book(start) for _ in range(PATIENTS_A_DAY)]
        # If one never comes, the checker says so.
        self.owed.update((uuid, "confirmation") for uuid in uuids)
        while not self.may_have_been_told(uuids):
            yield not self.world.closing_time.is_set()
        for uuid in uuids:
            yield from self.write_back(uuid)
        text = f"The clinic opens late on {start:%F}."
        self.typed.update({(uuid, "announcement"): text for uuid in uuids})
        yield from self.post(f"announcements?tenant={self.site.tenant}", on=f"{start:%F}",
                             text=text)
        self.owed.update((uuid, "announcement") for uuid in uuids)

    def book(self, start):
        site, number = self.site, len(self.phones)
        uuid, phone = f"{site.tenant}-{number}", f"{PHONES}{number:05}"
        self.phones[uuid], self.starts[uuid] = phone, int(start.timestamp())
        statements = booking(site, uuid, site.openmrs.wall(start), phone)
        persist(lambda: site.openmrs.sql(f"BEGIN; {statements}; COMMIT"))
        return uuid

    def may_have_been_told(self, uuids):
        return persist(lambda: self.world.centre.sql(
            "SELECT count(*) FROM appointment a JOIN message m ON m.appointment_id = a.id"
            " WHERE a.tenant_id = %s AND a.uuid IN %s AND m.state IN ('sent', 'unknown')",
            self.site.tenant, uuids)) == [(len(uuids),)]

    def write_back(self, uuid):
        provider = self.site.tenant
        content = {"from": self.phones[uuid], "text": "Where is the clinic?"}
        yield from self.ask_web(lambda url: Gateway(SimpleNamespace(url=url), provider).call(
            "reply", content, key=uuid), f"the reply of {uuid}")
        reply_id = hashlib.sha256(f"{provider} {uuid}".encode()).hexdigest()[:32]
        self.replies.add(reply_id)
        self.owed.add((uuid, "reply"))
        self.typed[uuid, "staff"] = f"Beside the market, {uuid}."
        yield from self.post("replies/answer", id=reply_id, text=self.typed[uuid, "staff"])
        self.owed.add((uuid, "staff"))

    def call_list(self, tenant):
        url = self.world.processes["web1"].url
        status, body = http(f"{url}/api/v1/calls?tenant={tenant}&days=1", None,
                            {"Authorization": f"Bearer {self.token}"})[:2]
        assert status == 200, body
        return json.loads(body)["rows"]

    def post(self, path, **body):
        login = {"Authorization": f"Bearer {self.token}"}
        return self.ask_web(lambda url: http(f"{url}/api/v1/{path}", json.dumps(body), login)[0],
                            f"{path} to take {body}")

    def ask_web(self, request, what):
        def is_acknowledged():
            try:
                return request(self.world.processes[next(self.webs)].url) == 200
            except (OSError, HTTPException):
                return False
        return awaiting(is_acknowledged, what)
