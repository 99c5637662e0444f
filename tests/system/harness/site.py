"""A site: an OpenMRS database, and the agent beside it."""
import uuid as uuids
from zoneinfo import ZoneInfo

from .basics import ROOT, SANITIZED, ahead, iso, now, until_equal
from .centre import flags
from .programs import json_lines, run
from .servers import query

OWN_SCHEMA = [ROOT / "deploy/demo-openmrs.sql"]
RETURN_DATE = 5096
REFILL_DATE = 162549


class OpenMRS:
    def __init__(self, server, name, files, zone):
        self.server = server
        self.name = name
        self.zone = ZoneInfo(zone)
        query(server.sql(), f"""CREATE DATABASE `{name}`;
            CREATE USER IF NOT EXISTS reader@'127.0.0.1' IDENTIFIED BY 'reader-secret';
            GRANT SELECT ON `{name}`.* TO reader@'127.0.0.1'""")
        for path in files:
            self.sql(path.read_text())
        self.url = f"mariadb://reader:reader-secret@127.0.0.1:{server.port('mariadb')}/{name}"

    def sql(self, statement, *values):
        return query(self.server.sql(self.name), statement, *values)

    def copy(self, suffix):
        twin = OpenMRS(self.server, f"{self.name}_{suffix}", [], self.zone.key)
        for (table,) in self.sql("SHOW TABLES"):
            twin.sql(f"CREATE TABLE {table} LIKE `{self.name}`.{table};"
                     f" INSERT INTO {table} SELECT * FROM `{self.name}`.{table}")
        return twin

    def insert(self, table, **columns):
        marks = ", ".join(["%s"] * len(columns))
        return self.sql(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks});"
                        " SELECT LAST_INSERT_ID()", *columns.values())[0][0]

    def add(self, table, **columns):
        return self.insert(table, **{"uuid": str(uuids.uuid4()), **columns})

    def wall(self, moment):
        return moment and moment.astimezone(self.zone).replace(tzinfo=None)

    def attribute_type(self, name, **columns):
        found = self.sql("SELECT person_attribute_type_id FROM person_attribute_type"
                         " WHERE name = %s", name)
        return found[0][0] if found else self.add("person_attribute_type", name=name, **columns)

    def add_if_has_uuid(self, table, **columns):
        has_uuid = self.sql(f"SHOW COLUMNS FROM {table} LIKE 'uuid'")
        return (self.add if has_uuid else self.insert)(table, **columns)

    def set_attribute(self, person, name, value):
        kind = self.attribute_type(name)
        self.sql("UPDATE person_attribute SET voided = 1 WHERE person_id = %s"
                 " AND person_attribute_type_id = %s", person, kind)
        self.add_if_has_uuid("person_attribute", person_id=person, person_attribute_type_id=kind,
                             value=value)

    def patient(self, phone="0700000001", name=None, attribute="Telephone Number"):
        """Each has a name of their own, or two on one phone would be taken for duplicates."""
        person = self.add("person")
        self.insert("patient", patient_id=person)
        self.add_if_has_uuid("person_name", person_id=person,
                             given_name=name or f"Patient {person}")
        if phone:
            self.set_attribute(person, attribute, phone)
        return person

    def merge(self, loser, winner):
        """As OpenMRS does it: encounters move, results are copied, and appointments stay."""
        for (obs, value, moment) in self.sql("SELECT obs_id, value_numeric, obs_datetime FROM obs"
                                             " WHERE person_id = %s AND NOT voided", loser):
            self.observe(value, winner, previous_version=obs, obs_datetime=moment, voided=1)
        self.sql("""BEGIN;
            UPDATE obs copy JOIN obs old ON old.obs_id = copy.previous_version
                SET copy.voided = 0, old.voided = 1 WHERE old.person_id = %s AND NOT old.voided;
            UPDATE encounter SET patient_id = %s WHERE patient_id = %s;
            UPDATE person SET voided = 1 WHERE person_id = %s;
            INSERT INTO person_merge_log (winner_person_id, loser_person_id, uuid)
                VALUES (%s, %s, UUID());
            COMMIT""", loser, winner, loser, loser, winner, loser)

    def uuid_of(self, person):
        return self.sql("SELECT uuid FROM person WHERE person_id = %s", person)[0][0]

    def book(self, uuid, start=None, patient=None, **columns):
        usual = {"start_date_time": self.wall(start or ahead(hours=5)), "status": "Scheduled"}
        return self.insert("patient_appointment", uuid=uuid, patient_id=patient or self.patient(),
                           **{**usual, **columns})

    def book_many(self, count, start=None, prefix="visit"):
        """Each for a patient with a phone of their own, or they would get one text, or none."""
        last = self.sql("SELECT COALESCE(max(person_id), 0) FROM person")[0][0]
        each = f"FROM seq_1_to_{count}"
        self.sql(f"""BEGIN;
            INSERT INTO person (person_id, uuid) SELECT {last} + seq, UUID() {each};
            INSERT INTO patient (patient_id) SELECT {last} + seq {each};
            INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
                SELECT {last} + seq, %s, CONCAT('0711', LPAD({last} + seq, 6, 0)) {each};
            INSERT INTO patient_appointment (patient_id, start_date_time, uuid)
                SELECT {last} + seq, %s, CONCAT(%s, '-', seq) {each};
            COMMIT""", self.attribute_type("Telephone Number"), self.wall(start or ahead(hours=5)),
                 prefix)

    def book_legacy(self, uuid, start, patient=None, status="SCHEDULED"):
        """Gives the slot, which is what holds the time."""
        block = self.add("appointmentscheduling_appointment_block", location_id=1)
        slot = self.add("appointmentscheduling_time_slot", appointment_block_id=block,
                        start_date=self.wall(start), end_date=self.wall(start))
        self.insert("appointmentscheduling_appointment", uuid=uuid, time_slot_id=slot,
                    patient_id=patient or self.patient(), status=status)
        return slot

    def edit(self, uuid, **columns):
        assignments = ", ".join(f"{name} = %s" for name in columns)
        self.sql(f"UPDATE patient_appointment SET {assignments} WHERE uuid = %s",
                 *columns.values(), uuid)

    def encounter_type(self, name):
        found = self.sql("SELECT encounter_type_id FROM encounter_type WHERE name = %s", name)
        return found[0][0] if found else self.add("encounter_type", name=name)

    def attend(self, patient, moment, **columns):
        """A consultation, typed in there and then. Gives the encounter's id."""
        usual = {"encounter_type": self.encounter_type("Consultation"),
                 "encounter_datetime": self.wall(moment), "date_created": self.wall(moment)}
        return self.add("encounter", patient_id=patient, **{**usual, **columns})

    def add_ciel_concepts(self, *numbers):
        for number in numbers:
            self.insert("concept", concept_id=number, uuid=str(number).ljust(36, "A"))

    def write_form(self, patient, moment, due=None, kind="ART Card", concept=RETURN_DATE,
                   **columns):
        """A visit whose form may give a return date. Gives the encounter's id."""
        encounter = self.attend(patient, moment, encounter_type=self.encounter_type(kind),
                                **columns)
        if due:
            self.write_date(encounter, due, concept)
        return encounter

    def write_date(self, encounter, due, concept=RETURN_DATE):
        """As OpenMRS edits a form: the old obs is voided. With no `due`, the date is removed."""
        self.sql("""BEGIN;
            UPDATE obs SET voided = 1 WHERE encounter_id = %s AND concept_id = %s;
            INSERT INTO obs (person_id, concept_id, encounter_id, obs_datetime, date_created,
                             value_datetime, uuid)
                SELECT patient_id, %s, encounter_id, encounter_datetime, encounter_datetime, %s,
                    UUID() FROM encounter WHERE encounter_id = %s AND %s;
            COMMIT""", encounter, concept, concept, due and due.date(), encounter, bool(due))

    def return_uuid(self, encounter, concept=RETURN_DATE):
        uuid = self.sql("SELECT uuid FROM encounter WHERE encounter_id = %s", encounter)[0][0]
        return f"return-{concept}-{uuid}"

    def observe(self, value, patient=None, **columns):
        """A potassium result, for which 6.5 is critical."""
        self.sql("INSERT IGNORE INTO concept_numeric (concept_id, hi_critical, units)"
                 " VALUES (1133, 6.5, 'mmol/L')")
        usual = {"obs_datetime": self.wall(now()), "date_created": self.wall(now())}
        return self.add("obs", person_id=patient or self.patient(), concept_id=1133,
                        value_numeric=value, **{**usual, **columns})

    def live(self):
        """What the centre should hold that is not voided: uuid to status and start."""
        rows = self.sql("SELECT uuid, status, start_date_time FROM patient_appointment"
                        " WHERE NOT voided")
        return {uuid: (status, start and iso(start.replace(tzinfo=self.zone)))
                for uuid, status, start in rows}


class Site:
    def __init__(self, centre, tenant="clinic", files=OWN_SCHEMA, zone="Africa/Nairobi",
                 server=None):
        self.centre = centre
        self.tenant = tenant
        self.build = SANITIZED
        self.state_dir = centre.folder / f"{tenant}.state"
        self.config = centre.agent_config(tenant)
        self.settings = {"state_dir": self.state_dir, "poll_interval": "200ms",
                         "heartbeat_interval": "500ms", "reconnect_limit": "1s",
                         "disk_floor": "1MB"}
        if files:
            self.openmrs = OpenMRS(server or centre.servers, f"{centre.name}_{tenant}", files, zone)
            self.settings.update(openmrs_database_url=self.openmrs.url, openmrs_timezone=zone)

    def command(self, *words, **settings):
        return [self.build / "clinicwire-agent", *words, "--config", self.config,
                *flags({**self.settings, **settings})]

    def cli(self, *words, status=0, input="", **settings):
        done = run(self.command(*words, **settings), status, input=input)
        return done.stdout + done.stderr

    def start(self, env=None, **settings):
        self.agent = self.centre.launch(self.command("run", **settings), "agent", env)
        return self.agent

    def status(self):
        return json_lines(run(self.command("status", "--json")).stdout)[0]

    def findings(self, status, **settings):
        return json_lines(run(self.command("check", "--json", **settings), status).stdout)

    def at_centre(self):
        return {uuid: (row["status"], row["startDateTime"])
                for uuid, row in self.centre.quick.appointments(self.tenant).items()
                if row["status"] not in ("Voided", "Excluded")}

    def expect_state(self, state, timeout=60):
        until_equal(lambda: self.centre.quick.site(self.tenant)["state"], state, timeout)

    def expect_agreement(self, timeout=60):
        until_equal(self.at_centre, self.openmrs.live(), timeout)
        self.expect_state("in_sync", timeout)
