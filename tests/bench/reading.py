"""The agent, reading a large OpenMRS in which nothing changes."""
import re
import time
from pathlib import Path

from harness.basics import OPTIMISED, free_port, until
from harness.programs import http
from harness.site import RETURN_DATE, Site
from rig import megabytes

OBS_A_FORM = 20
DAYS_BETWEEN_VISITS = 90


class Meter:
    """Starts the site's agent, and reads its figures."""

    def __init__(self, rig, site, **settings):
        self.address = f"127.0.0.1:{free_port()}"
        self.pid = site.start(http_listen=self.address, openmrs_database_tls="yes",
                              openmrs_ca_file=rig.servers.ca_file, **settings).process.pid

    def __call__(self, name):
        found = re.search(rf"^clinicwire_agent_{name} (.*)",
                          http(f"http://{self.address}/metrics")[1], re.M)
        return found and float(found[1])

    def next_pass(self, part="read"):
        last = self("last_read_timestamp_seconds")
        while self("last_read_timestamp_seconds") == last:
            time.sleep(0.5)
        return self(f"{part}_duration_seconds")

    def written(self):
        return int(re.search(r"^write_bytes: (\d+)", Path(f"/proc/{self.pid}/io").read_text(),
                             re.M)[1])


def site_with_patients(rig, tenant, patients):
    rig.add_tenant(tenant, timezone="UTC")
    site = Site(rig, tenant, zone="UTC")
    site.build = OPTIMISED
    site.openmrs.sql(f"""
        INSERT INTO person (person_id, uuid) SELECT seq, UUID() FROM seq_1_to_{patients};
        INSERT INTO patient (patient_id) SELECT person_id FROM person;
        INSERT INTO person_name (person_id, given_name, family_name)
            SELECT person_id, 'Patient', person_id FROM person;
        INSERT INTO patient_identifier (patient_id, identifier)
            SELECT person_id, CONCAT('MRN-', person_id) FROM person;
        INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
            SELECT person_id, 1, 700000000 + person_id FROM person""")
    return site


def add_history(openmrs, encounters, patients):
    """Over 900 days, in the order that they happened, three to a visit."""
    visits = encounters // 3 + 1
    moment = f"NOW() - INTERVAL ({visits} - @visit) * 900 * 86400 DIV {visits} SECOND"
    openmrs.sql(f"""
        SET unique_checks = 0, foreign_key_checks = 0;
        INSERT INTO visit (visit_id, patient_id, date_started)
            SELECT @visit := seq, 1 + CRC32(@visit) MOD {patients}, {moment} FROM seq_1_to_{visits};
        INSERT INTO encounter (visit_id, patient_id, encounter_type, encounter_datetime,
                               date_created)
            SELECT @visit := 1 + seq DIV 3, 1 + CRC32(@visit) MOD {patients}, 1 + (seq MOD 7 = 0),
                {moment}, {moment} FROM seq_1_to_{encounters};
        ANALYZE TABLE visit, encounter""")


def idle_with_bookings(rig):
    rows, upcoming, patients = (rig.sized(count) for count in (500_000, 25_000, 100_000))
    site = site_with_patients(rig, "clinic", patients)
    site.openmrs.sql(f"""
        INSERT INTO patient_appointment (patient_id, uuid, start_date_time, end_date_time)
            SELECT 1 + seq * 7919 MOD {patients}, MD5(seq), @start := NOW()
                + INTERVAL IF(seq > {rows - upcoming}, 2 + seq MOD 90, -(seq MOD 900))
                DAY, @start + INTERVAL 1 HOUR FROM seq_1_to_{rows}""")
    add_history(site.openmrs, rig.sized(5_000_000), patients)
    coming, watched = (site.openmrs.sql(
        "SELECT count(*) FROM patient_appointment WHERE start_date_time >= CURDATE() - INTERVAL"
        " %s DAY", days)[0][0] for days in (0, 35))
    meter = Meter(rig, site, poll_interval="4s")
    until(lambda: meter("published_events_total") == watched, 300)
    meter.next_pass()
    before = meter.written()
    times = rig.medians(
        agent_s=meter.next_pass, look_back_s=lambda: meter.next_pass("look_back"),
        bare_s=lambda: rig.bench("query", count=coming, database_url=site.openmrs.url))
    figures = {**times, "past_rows": watched - coming, "times": times["agent_s"] / times["bare_s"],
               "bytes_written": meter.written() - before, "agent_peak_mb": megabytes(meter.pid)}
    site.agent.stop()
    return figures


def add_forms(openmrs, forms, patients):
    """Each patient has come every 90 days, and each form gives the next date among its obs."""
    openmrs.add_ciel_concepts(RETURN_DATE)
    moment = (f"CURDATE() - INTERVAL 1 + ({forms} - seq) * {DAYS_BETWEEN_VISITS} DIV {patients} DAY"
              " + INTERVAL 9 HOUR")
    openmrs.sql(f"""
        SET unique_checks = 0, foreign_key_checks = 0;
        INSERT INTO encounter (encounter_id, patient_id, encounter_type, encounter_datetime,
                               date_created, uuid)
            SELECT seq, 1 + seq MOD {patients}, {openmrs.encounter_type("ART Card")}, {moment},
                {moment}, LPAD(seq, 36, 0) FROM seq_1_to_{forms};
        ALTER TABLE obs DROP KEY uuid, DROP KEY person_id, DROP KEY concept_id,
            DROP KEY encounter_id;
        INSERT INTO obs (person_id, concept_id, encounter_id, obs_datetime, date_created,
                         value_datetime, value_numeric, uuid)
            SELECT patient_id, IF(seq = 7, {RETURN_DATE}, seq), encounter_id, encounter_datetime,
                encounter_datetime,
                IF(seq = 7, DATE(encounter_datetime) + INTERVAL {DAYS_BETWEEN_VISITS} DAY, NULL),
                seq, CONCAT(LPAD(encounter_id, 33, 0), LPAD(seq, 3, 0))
            FROM encounter STRAIGHT_JOIN seq_1_to_{OBS_A_FORM};
        ALTER TABLE obs ADD KEY (person_id), ADD KEY (concept_id), ADD KEY (encounter_id);
        ANALYZE TABLE encounter, obs""")


def busy_seconds(openmrs):
    """How long the server has spent on the agent's account."""
    return float(openmrs.sql("SELECT COALESCE(SUM(busy_time), 0) FROM"
                             " information_schema.user_statistics WHERE user = 'reader'")[0][0])


def idle_with_return_dates(rig):
    """The agent sets its own pace here, since the figure is its share of the database's time."""
    forms, patients = rig.sized(30_000_000 // OBS_A_FORM), rig.sized(25_000)
    site = site_with_patients(rig, "forms", patients)
    openmrs = site.openmrs
    add_forms(openmrs, forms, patients)
    watched = openmrs.sql("SELECT count(*) FROM obs WHERE concept_id = %s AND value_datetime"
                          " >= CURDATE() - INTERVAL 35 DAY", RETURN_DATE)[0][0]
    openmrs.sql("SET GLOBAL userstat = 1")
    del site.settings["poll_interval"]
    began = time.monotonic()
    meter = Meter(rig, site, centre_reads_return_dates="yes")
    until(lambda: meter("published_events_total") == watched and meter("read_duration_seconds"),
          900)
    first_read = time.monotonic() - began
    meter.next_pass()
    busy, written, began = busy_seconds(openmrs), meter.written(), time.monotonic()
    passes = sorted(meter.next_pass() for _ in range(5))
    return {"obs": forms * OBS_A_FORM, "dates": watched, "first_read_s": first_read,
            "agent_s": passes[2], "look_back_s": meter("look_back_duration_seconds"),
            "database_share": (busy_seconds(openmrs) - busy) / (time.monotonic() - began),
            "bytes_written": meter.written() - written, "agent_peak_mb": megabytes(meter.pid)}


def idle(rig):
    return {**idle_with_bookings(rig),
            **{f"returns_{name}": figure for name, figure in idle_with_return_dates(rig).items()}}
