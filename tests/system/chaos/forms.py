"""A site with no bookings, whose clinicians write the next visit on their forms."""
import random
import re
from collections import defaultdict
from datetime import datetime, time

import pymysql

from harness.basics import day, iso
from harness.site import RETURN_DATE

# Past the furthest that the centre's clock is moved, so that only notices go.
DAYS_AHEAD = range(30, 120)


class Forms:
    def __init__(self, world, site):
        self.world = world
        self.site = site
        site.openmrs.add_ciel_concepts(RETURN_DATE)
        # It hears no commands, as at most sites here, so it never gets the centre's terms.
        site.settings["centre_reads_return_dates"] = "yes"
        self.kind = site.openmrs.encounter_type("ART Card")
        # By the uuid of each form's encounter: every day that its date was meant to have.
        self.days = defaultdict(set)

    def dated(self, uuid, dice):
        """An edit voids the old obs."""
        due = day(dice.choice(DAYS_AHEAD)).date()
        self.days[uuid].add(due)
        return f"""{self.undated(uuid)};
            INSERT INTO obs (person_id, concept_id, encounter_id, obs_datetime, date_created,
                             value_datetime, uuid)
                SELECT patient_id, {RETURN_DATE}, encounter_id, encounter_datetime,
                    encounter_datetime, '{due}', UUID() FROM encounter WHERE uuid = '{uuid}'"""

    def undated(self, uuid):
        return f"""UPDATE obs JOIN encounter USING (encounter_id) SET obs.voided = 1
            WHERE encounter.uuid = '{uuid}'"""

    def visit(self, uuid, patient, days_ago):
        moment = self.site.openmrs.wall(day(-days_ago))
        return f"""INSERT IGNORE INTO encounter (encounter_type, encounter_datetime, date_created,
            uuid, patient_id) SELECT {self.kind}, '{moment}', '{moment}', '{uuid}', {patient}"""

    def edit(self, dice):
        first = dice.choice([each for each in list(self.days)[-30:] if "." not in each] or [None])
        choice = dice.random()
        if choice < 0.5 or not first:
            uuid = f"form{len(self.days)}"
            return f"""INSERT INTO person (uuid) VALUES (UUID()); SET @person = LAST_INSERT_ID();
                INSERT INTO patient (patient_id) VALUES (@person);
                INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
                    VALUES (@person, {self.site.phone_type}, '{self.site.phone}');
                {self.visit(uuid, "@person", 9)}; {self.dated(uuid, dice)}"""
        if choice < 0.8:
            return self.dated(first, dice)
        if choice < 0.9:
            return self.undated(first)
        # The patient comes early, and gets a new date.
        patient = f"patient_id FROM encounter WHERE uuid = '{first}'"
        return f"{self.visit(f'{first}.2', patient, 2)}; {self.dated(f'{first}.2', dice)}"

    def work(self, seed, closing_time):
        dice = random.Random(seed)
        while not closing_time.wait(0.3):
            try:
                self.site.openmrs.sql(f"BEGIN; {self.edit(dice)}; COMMIT")
            except pymysql.Error:
                pass  # The database is down, so the form was not saved.

    def due_days(self):
        return {uuid: due.date() for uuid, due in self.site.openmrs.sql(
            "SELECT encounter.uuid, value_datetime FROM obs JOIN encounter USING (encounter_id)"
            " WHERE NOT obs.voided")}

    def live(self):
        """What the centre should hold, as OpenMRS.live() gives it for bookings."""
        due = self.due_days()
        found = {}
        for uuid, on in due.items():
            if "." in uuid and due.get(uuid.removesuffix(".2")) == on:
                continue
            status = "Scheduled" if due.get(f"{uuid}.2", on) == on else "Completed"
            start = datetime.combine(on, time(), self.site.openmrs.zone)
            found[f"return-{RETURN_DATE}-{uuid}"] = (status, iso(start))
        return found

    def calls(self):
        return [call for call in self.world.calls if call.tenantId == self.site.tenant]

    def misworded(self):
        def is_right(call):
            days = self.days[call.appointmentUuid.split("-")[-1]]
            return (call.to == self.site.phone and not re.search(r"\d:\d\d", call.text)
                    and any(f" {each:%-d %B}" in call.text for each in days))
        assert self.calls(), "no return date was told of, so there is nothing to check"
        return [call.id for call in self.calls() if not is_right(call)]

    def misinformed(self):
        """One whose text may or may not have gone is passed over."""
        unsure = {uuid for (uuid,) in self.world.centre.sql(
            "SELECT a.uuid FROM message m JOIN appointment a ON a.id = m.appointment_id"
            " WHERE m.state = 'unknown' AND a.tenant_id = %s", self.site.tenant)}
        last = {call.appointmentUuid: call.text for call in self.calls()}
        due = self.due_days()
        return [uuid for uuid, (status, _) in self.live().items()
                if status == "Scheduled" and uuid in last and uuid not in unsure
                and f" {due[uuid.split('-')[-1]]:%-d %B}" not in last[uuid]]
