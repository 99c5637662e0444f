"""Two centres that differ only by a private patient give ordinary staff the same answers.

Both live through one random history, but only the first has the steps that are hers. The routes,
and what each takes, come from /openapi.json. docs/security.md lists what this cannot promise, and
the histories keep clear of that: she has under five visits, she writes only from a number that
the centre has for her, and from the phone that she shares only she writes, and never to say STOP.
"""
import itertools
import json
import os
import random
import re
from datetime import timedelta
from urllib.parse import urlencode

import pytest

from harness.basics import day, iso, now, parse_time, until_equal
from harness.centre import Centre
from harness.gateway import Gateway
from harness.peers import HttpPeer
from harness.programs import http
from test_access import Device, invite
from test_restore import dump, restore

SEEDS = os.environ.get("PRIVACY_SEEDS", "2 4").split()
PHONES = {"amina": "+254700000101", "baraka": "+254700000102", "chege": "+254202000103"}
SHARED, HER_OWN, STRANGER = PHONES["amina"], "+254700000109", "+254700000110"
VISITS = [f"{patient}-{number}" for patient in [*PHONES, "her"] for number in range(3)]
DAYS = [-3, 2, 2, 3, 9]
OUTCOMES = ["told", "no_answer", "wrong_number", "declined", "died", "transferred"]
# It would end the sign-in that the test uses.
LEFT_OUT = {"/sign-out"}
NOTHING = "f" * 32
# These differ between any two runs: ids, links and codes, and the moment at which a step is taken.
RANDOM = r'[0-9a-f]{13,}|http:[^"]+|(?<=code )\d{3}'
TIME = r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d)(?::[\d.]+Z)?"


def date(offset):
    return f"{day(offset):%F}"


class History:
    """Steps, each of which is (whether it is hers alone, a method of World, its arguments)."""

    def __init__(self, seed, paths):
        self.chance = random.Random(seed)
        self.steps = []
        self.booked = {}
        self.her_known_visits = set()
        self.is_forgotten = False
        self.posts = [(path, methods["post"]) for path, methods in paths.items()
                      if methods.get("post", {}).get("x-role") in ("desk", "lead")
                      and path not in LEFT_OUT]
        for uuid in VISITS:
            self.book(uuid)
        kinds = [self.book, self.edit, self.edit, self.reply, self.reply, self.nurse] * 4
        kinds += [lambda post=post: self.act(*post) for post in self.posts * 2]
        self.chance.shuffle(kinds)
        for place, kind in [(0.5, self.back_up), (0.6, self.exclude), (0.7, self.restore),
                            (0.8, lambda: self.add(False, "forget", "baraka")),
                            (0.9, self.forget_her)]:
            kinds.insert(int(place * len(kinds)), kind)
        for number, kind in enumerate(kinds):
            if number % 8 == 0:
                self.add(False, "look")
            kind()
        self.add(False, "look")

    def add(self, *step):
        self.steps.append(step)

    def publish(self, uuid, kind, **changes):
        self.booked[uuid] = {**self.booked.get(uuid, {}), **changes}
        self.add(uuid.startswith("her"), "publish", kind, self.booked[uuid])
        if uuid.startswith("her") and not self.is_forgotten:
            self.her_known_visits.add(uuid)

    def start_for(self, uuid):
        return iso(day(self.chance.choice(DAYS), 8 + int(uuid[-1]) * 3, VISITS.index(uuid)))

    def book(self, uuid=None):
        uuid = uuid or self.chance.choice(VISITS)
        patient = uuid.split("-")[0]
        start = self.start_for(uuid)
        self.publish(uuid, "CREATED", appointmentUuid=uuid, patientUuid=f"uuid-{patient}",
                     patientName=f"Mama {patient}", patientIdentifier=f"MRN-{patient}",
                     phoneNumber=PHONES.get(patient, HER_OWN if uuid == "her-0" else SHARED),
                     serviceName="ART" if patient == "her" else "OPD", startDateTime=start,
                     status="Missed" if parse_time(start) < now() else "Scheduled")

    def edit(self):
        uuid = self.chance.choice(VISITS + VISITS[-3:])
        phone = self.chance.choice([HER_OWN, SHARED] if "her" in uuid else list(PHONES.values()))
        kind, changes = self.chance.choice([
            ("UPDATED", {"startDateTime": self.start_for(uuid)}),
            ("UPDATED", {"phoneNumber": phone}), ("CANCELLED", {"status": "Cancelled"}),
            ("VOIDED", {})])
        self.publish(uuid, kind, **changes)

    def exclude(self):
        self.add(True, "publish", "VOIDED", {"appointmentUuid": "her-2", "status": "Excluded"})
        self.her_known_visits.discard("her-2")

    def back_up(self):
        self.add(False, "back_up")
        self.backup = dict(self.booked)

    def restore(self):
        self.add(False, "restore")
        self.booked = self.backup

    def forget_her(self):
        self.add(True, "forget", "her")
        self.is_forgotten = True
        self.her_known_visits.clear()
        self.publish("her-1", "UPDATED", startDateTime=iso(day(-4)), status="Missed")

    def reply(self):
        hers = sorted({self.booked[uuid]["phoneNumber"] for uuid in self.her_known_visits})
        phone = self.chance.choice([*hers, PHONES["baraka"], STRANGER])
        words = f"Words of step {len(self.steps)}"
        text = words if phone == SHARED else self.chance.choice([words, "1", "2", "STOP", "START"])
        self.add(phone in hers, "reply", phone, text)

    def nurse(self):
        self.add(True, "nurse_calls", self.chance.choice(VISITS[-3:]), self.chance.choice(OUTCOMES))

    def act(self, path, operation):
        """A route that takes a new member fails here, until that has values to try."""
        values = {
            "appointmentUuid": VISITS, "phone": [SHARED, HER_OWN, PHONES["baraka"], STRANGER],
            "on": [date(2), date(3)], "outcome": OUTCOMES, "corrects": [None] * 5 + ["died"],
            "text": ["Bring your card", "Closed"], "note": [None, "Rang twice"], "name": ["Clerk"],
            "id": [("own", path), ("hers", path)], "noteId": [None, NOTHING], "alertId": ["none"],
            "invitation": ["none"], "role": ["desk"], "rang": [None, None, SHARED, HER_OWN],
            **dict.fromkeys(["closed", "callOnly", "closeDay", "remind"], [True, True, False]),
            **dict.fromkeys(["ids", "csv", "textIn", "dryRun", "confirmation", "tenants", "groups",
                             "programmes", "validFor", "shown"], [None])}
        content = operation.get("requestBody", {}).get("content", {})
        members = content.get("application/json", {}).get("schema", {}).get("properties", {})
        if path in ("/clinical-events", "/sync-batches"):
            members = {}
        body = {name: self.chance.choice(values[name]) for name in members}
        self.add(False, "act", path, {name: value for name, value in body.items()
                                      if value is not None}, "dryRun" in members)


class World:
    """One of the centres, and all that its staff were answered."""

    def __init__(self, centre, has_her):
        # The sanitizers watch only the first, which does all that the second does.
        centre = centre if has_her else centre.quick
        self.centre, self.has_her = centre, has_her
        self.answers = []
        self.events = 0
        quick = centre.quick
        centre.go_public()
        quick.cli("init")
        quick.add_provider("hook", "webhook", url=HttpPeer().url, secret=Gateway.SECRET,
                           replies="yes")
        quick.cli("programme", "add", "art", "--private=yes")
        quick.add_tenant(remind="5d", programmes="ART = art, OPD = default", absent_services="ART")
        self.roles = centre.start(port=centre.port)
        self.staff = Device(centre, invite(centre, "Lead", "--role=lead", "--tenants=clinic"))
        self.nurse = quick.token("nurse", "--tenant=clinic", "--programmes=art")
        self.paths = json.loads(http(f"{centre.url}/openapi.json")[1])["paths"]

    def live(self, steps):
        for number, (is_hers, method, *arguments) in enumerate(steps):
            self.step = number
            if self.has_her or not is_hers:
                getattr(self, method)(*arguments)
                self.settle()

    def settle(self):
        soon = "(UNIX_TIMESTAMP() + 9) * 1e6"
        until_equal(lambda: self.centre.sql(f"""SELECT (SELECT count(*) FROM event),
            (SELECT count(replan_after) FROM tenant), (SELECT count(*) FROM phone_replan),
            (SELECT count(*) FROM appointment WHERE judge_at <= {soon}),
            (SELECT count(*) FROM message WHERE state IN ('queued', 'sending')
                OR state = 'scheduled' AND wake_at <= {soon})"""), [(self.events, 0, 0, 0, 0)])

    def publish(self, kind, fields):
        self.centre.publish({"timestamp": iso(now()), **fields}, kind=kind)
        self.events += 1

    def reply(self, phone, text):
        assert Gateway(self.centre).call("reply", {"from": phone, "text": text}) == 200

    def nurse_calls(self, uuid, outcome):
        http(f"{self.centre.url}/api/v1/calls",
             json.dumps({"appointmentUuid": uuid, "outcome": outcome}),
             {"Authorization": f"Bearer {self.nurse}"})

    def forget(self, patient):
        assert self.centre.api(self.nurse, "search", {"text": f"MRN-{patient}"})["rows"]
        self.centre.quick.cli("forget", "--tenant=clinic", f"--patient=MRN-{patient}", "--yes")

    def back_up(self):
        self.backup = dump(self.centre), self.events

    def restore(self):
        self.roles.stop()
        backup, self.events = self.backup
        restore(self.centre.quick, backup)
        self.roles = self.centre.start(port=self.centre.port)

    def ask(self, path, body=None):
        status, text = self.staff.call(path.lstrip("/"), body)
        assert status in (200, 400, 403, 404, 409), (path, status, text)
        answer = json.loads(re.sub(RANDOM, "random", text))
        if path.startswith("/activity"):  # A run may cross an hour.
            answer = [sum(row[state] for row in answer["rows"]) for state in ("sent", "unknown")]
        self.answers.append((self.step, path, status, answer))
        return json.loads(text)

    def id_for(self, whose, path):
        """The newest reply or announcement that staff can see, or the newest that they cannot."""
        listed = "announcements" if "announcements" in path else "replies?all=true"
        own = [row["id"] for row in json.loads(self.staff.call(listed)[1])["rows"]]
        hers = [row["id"] for row in self.centre.api(self.nurse, listed)["rows"]
                if row["id"] not in own]
        return [*(own if whose == "own" else hers), NOTHING][0]

    def act(self, path, body, has_preview):
        body = {name: self.id_for(*value) if isinstance(value, tuple) else value
                for name, value in body.items()}
        preview = self.ask(path, {**body, "dryRun": True}) if has_preview else {}
        self.ask(path, {**body, **{name: preview[name] for name in ["confirmation"]
                                   if preview.get(name)}})

    def look(self):
        tried = {"all": ["true", "false"], "from": [date(-5)], "days": [20], "appointment": VISITS,
                 "by": ["tenant", "programme,month"]}
        for path, methods in self.paths.items():
            if "get" not in methods:
                continue
            names = {each.get("name") or each["$ref"].split("/")[-1]
                     for each in methods["get"]["parameters"]} & set(tried)
            for values in itertools.product(*[tried[name] for name in sorted(names)]):
                self.ask(f"{path}?{urlencode(dict(zip(sorted(names), values)))}")
        for text in ["Mama", "MRN-her", "uuid-her", "MRN-amina", SHARED, HER_OWN]:
            self.ask("/search", {"text": text})
        for phone in (SHARED, HER_OWN):
            self.ask("/opt-outs/check", {"phone": phone})
        for offset in (2, 3):
            self.ask("/announcements", {"on": date(offset), "text": "Hello", "dryRun": True})


def says_the_same(one, other):
    """But for times that are within minutes of each other."""
    pairs = itertools.zip_longest(re.split(TIME, one), re.split(TIME, other))
    return all(abs(parse_time(a) - parse_time(b)) < timedelta(minutes=10) if index % 2 and a and b
               else a == b for index, (a, b) in enumerate(pairs))


def differences(one, other, place=""):
    if isinstance(one, dict) and isinstance(other, dict):
        for name in {**one, **other}:
            yield from differences(one.get(name), other.get(name), f"{place}.{name}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for pair in zip(one, other):
            yield from differences(*pair, f"{place}[]")
    elif one != other and not says_the_same(json.dumps(one), json.dumps(other)):
        yield place, one, other


def answers_of(servers, folder, seed, has_her):
    """One centre after the other, since a broker has one login for a tenant's id."""
    folder.mkdir()
    centre = Centre(servers, folder)
    try:
        world = World(centre, has_her)
        steps = History(seed, world.paths).steps
        world.live(steps)
        return steps, world.answers
    finally:
        try:
            centre.stop_daemons()
        finally:
            centre.remove()


@pytest.mark.slow
@pytest.mark.repeats("two centres send the same texts", at_most=1000)
@pytest.mark.parametrize("seed", SEEDS)
def test_staff_cannot_tell_whether_a_clinic_has_her(servers, tmp_path, seed):
    steps, first = answers_of(servers, tmp_path / "with", seed, has_her=True)
    _, second = answers_of(servers, tmp_path / "without", seed, has_her=False)
    found = {}
    for (step, path, *with_her), (_, _, *without) in zip(first, second):
        for place, *values in differences(with_her, without):
            found.setdefault((path.split("?")[0], place), f"step {step} {path}: {values}"[:900])
    assert not found, "\n".join([*map(str, found.items()), *map(str, enumerate(steps))])
    assert sum(status == 200 for _, _, status, _ in first) > len(second) / 2
