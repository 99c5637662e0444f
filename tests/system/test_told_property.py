"""Over random histories, what each patient last heard is true, or they are on the call list."""
import itertools
import json
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

import pytest

from harness.basics import day, until_equal
from harness.centre import event
from harness.told import OFF, News, beliefs, is_misled
from test_restore import dump, restore

DAYS = (2, 3, 4)
VISITS = 40
ROUNDS = 7
RESTORE_ROUND = 4
CLOSED = "The clinic is closed"


@dataclass
class Patient:
    name: str
    phone: str
    forgotten: bool = False


@dataclass
class Visit:
    uuid: str
    patient: Patient
    start: datetime
    status: str = "Scheduled"
    sequence: int = 0


class Clinic:
    """Knows what is true and what reached each patient, from its own acts and the gateway's log."""

    def __init__(self, centre, hook, gateway, seed):
        self.centre, self.hook, self.gateway = centre, hook, gateway
        self.dice = random.Random(seed)
        self.token = centre.quick.token("lead")
        self.numbers = itertools.count(1)
        self.patients, self.visits, self.closed = {}, [], set()
        self.told = defaultdict(list)  # by the patient's name; each has one visit
        self.events, self.read = [], 0
        self.seen = Counter()
        hook.answer = lambda request: self.outcome(json.loads(request.body), seed)

    @staticmethod
    def outcome(message, seed):
        return random.Random(f"{seed} {message['to']} {message['text']}").choice(
            [200, 200, 200, 200, 400, 504])

    def api(self, path, body=None):
        return self.centre.api(self.token, f"{path}{'&' if '?' in path else '?'}tenant=clinic",
                               body)

    def new_patient(self):
        number = next(self.numbers)
        prefix = self.dice.choice(["+2547000", "+2547000", "+2542023"])  # The last is a landline.
        patient = Patient(f"Patient {number}", f"{prefix}{number:05}")
        self.patients[patient.phone] = patient
        return patient

    def some_start(self):
        return day(self.dice.choice(DAYS), self.dice.choice([9, 11, 14]))

    def state(self, visit, **more):
        visit.sequence += 1
        name = visit.patient.name
        self.events.append(("VOIDED" if visit.status == "Voided" else "UPDATED", event(
            visit.uuid, visit.start, patientUuid=name, patientName=name, patientIdentifier=name,
            phoneNumber=visit.patient.phone, status=visit.status, sequence=visit.sequence, **more)))

    def truth(self, patient):
        for visit in self.visits:
            if visit.patient is patient and visit.status == "Scheduled":
                date = visit.start.date()
                return News("closed", date) if date in self.closed else News("come", visit.start)
        return OFF

    def book(self):
        self.visits.append(Visit(f"v{next(self.numbers)}", self.new_patient(), self.some_start()))
        self.state(self.visits[-1])

    def edit(self, visit):
        change = self.dice.choice(["move", "move", "cancel", "cancel", "void", "give", "replace"])
        if visit.status == "Voided" or visit.patient.forgotten:
            return
        self.seen[change] += 1
        if change in ("move", "replace"):
            visit.start = self.some_start()
        if change == "cancel":
            visit.status = "Scheduled" if visit.status == "Cancelled" else "Cancelled"
        elif change == "give":
            visit.patient = self.new_patient()
        elif change == "replace":
            self.visits.append(Visit(f"{visit.uuid}+", visit.patient, visit.start, visit.status))
            self.state(self.visits[-1], replacesUuid=visit.uuid)
        if change in ("void", "replace"):
            visit.status = "Voided"
        self.state(visit)

    def close_or_open(self):
        date = day(self.dice.choice(DAYS)).date()
        on = {"on": f"{date}"}
        if date in self.closed and self.dice.random() < 0.3:
            self.api("announcements", {**on, "text": f"Bring your card ({next(self.numbers)})"})
        elif date not in self.closed and self.dice.random() < 0.7:
            self.closed.add(date)
            self.api("announcements", {**on, "closeDay": True,
                                       "text": f"{CLOSED} on {date} ({next(self.numbers)})"})
        else:
            self.closed ^= {date}
            self.api("closed-days", {**on, "closed": date in self.closed})

    def ring(self, row, truth):
        """`truth` is as it was when the row was drawn."""
        shown = {"shown": row["shown"]} if "shown" in row else {}
        self.api("calls", {"appointmentUuid": row["appointmentUuid"], "outcome": "told", **shown})
        self.told[row["patientName"]].append((truth, True))

    def confirm(self, patient):
        assert self.gateway.call("reply", {"from": patient.phone, "text": "1"}) == 200

    def forget(self, patient):
        self.centre.quick.cli("forget", "--tenant=clinic", f"--patient={patient.name}", "--yes")
        patient.forgotten = True

    def news_in(self, message):
        if message["kind"] == "cancelled":
            return OFF
        if found := re.match(rf"{CLOSED} on (\S+)", message["text"]):
            return News("closed", datetime.fromisoformat(found[1]).date())
        starts = [day(offset, hour) for offset in DAYS for hour in (9, 11, 14)]
        return next((News("come", start) for start in starts
                     if f" {start:%-d %B at %H:%M}" in message["text"]), None)

    def come_to_rest(self):
        for kind, bodies in itertools.groupby(self.events, lambda each: each[0]):
            self.centre.publish(*[body for _, body in bodies], kind=kind)
        self.events = []
        until_equal(lambda: dict(self.centre.sql(
            "SELECT uuid, agent_sequence FROM appointment WHERE agent_sequence > 0")),
            {visit.uuid: visit.sequence for visit in self.visits})
        until_equal(lambda: self.centre.sql("SELECT replan_after FROM tenant"), [(None,)])
        self.centre.settle()
        for request in self.hook.requests[self.read:]:
            self.read += 1
            message = json.loads(request.body)
            if request.status != 400 and (news := self.news_in(message)):
                self.told[self.patients[message["to"]].name].append((news, request.status == 200))

    def check(self):
        """Gives the call list. Its one day has no visits, so it has only those with news."""
        rows = self.api("calls?days=1")["rows"]
        listed = {(row["patientName"], row["phoneNumber"]) for row in rows}
        for patient in self.patients.values():
            told, truth = self.told[patient.name], self.truth(patient)
            is_listed = (patient.name, patient.phone) in listed
            if patient.forgotten:
                assert not is_listed, patient
            elif is_misled(beliefs(told), truth):
                self.seen["misled"] += 1
                assert is_listed, f"{patient} is not listed: {truth} is so, and they heard {told}"
            elif told:
                self.seen["informed"] += 1
        return rows

    def ring_some(self, rows):
        """Whoever is rung with the truth leaves the list."""
        rung = [row for row in rows if self.dice.random() < 0.4]
        for row in rung:
            self.ring(row, self.truth(self.patients[row["phoneNumber"]]))
        left = self.api(f"calls?days={DAYS[-1] + 1}")["rows"]
        names = {row["patientName"] for row in rung}
        assert [row for row in left if row["patientName"] in names] == []

    def play_round(self):
        dice = self.dice
        rows = self.api(f"calls?days={DAYS[-1] + 1}")["rows"]
        self.ring_some(rows)
        stale = [(row, self.truth(self.patients[row["phoneNumber"]]))
                 for row in dice.sample(rows, min(len(rows), 4))]
        for patient in dice.sample(list(self.patients.values()), 3):
            self.confirm(patient)
        self.close_or_open()
        self.come_to_rest()
        self.check()
        for visit in dice.sample(self.visits, 14):
            self.edit(visit)
        for _ in range(4):
            self.book()
        self.come_to_rest()
        for row, truth in stale:
            if all(visit.patient.name == row["patientName"] for visit in self.visits
                   if visit.uuid == row["appointmentUuid"]):
                self.ring(row, truth)
        self.forget(dice.choice(list(self.patients.values())))
        self.come_to_rest()
        self.check()

    def lose_a_round(self):
        """The database goes back to before a closure, some calls and some edits."""
        centre = self.centre
        backup = dump(centre)
        self.ring_some(self.check())
        self.close_or_open()
        self.come_to_rest()
        for visit in self.dice.sample(self.visits, 10):
            self.edit(visit)
        resync = list(self.events)
        self.come_to_rest()
        centre.roles.stop()
        restore(centre, backup)
        centre.roles = centre.start(port=centre.port)
        self.events = [(kind, {**body, "catchUp": True}) for kind, body in resync]
        self.come_to_rest()
        self.check()


@pytest.mark.slow
@pytest.mark.repeats("a visit that moves back and forth is told in the same words", at_most=100)
@pytest.mark.parametrize("seed", [1])
def test_what_each_patient_last_heard_is_true_or_they_are_listed(gateway, centre, hook, seed):
    centre.quick.cli("tenant", "set", "clinic", "--remind=7d", "--mass-change-visits=1000000")
    clinic = Clinic(centre, hook, gateway, seed)
    for _ in range(VISITS):
        clinic.book()
    clinic.come_to_rest()
    for number in range(ROUNDS):
        if number == RESTORE_ROUND:
            clinic.lose_a_round()
        clinic.play_round()
    # Histories in which nobody is misled, or everybody is, would prove nothing.
    assert min(clinic.seen["misled"], clinic.seen["informed"]) > 100, clinic.seen
