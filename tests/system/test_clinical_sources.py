"""What the agent raises from OpenMRS's tables, and what becomes of discharges and orders."""
import json
import os
import re
import subprocess
from datetime import timedelta

import pytest

from harness.basics import ahead, free_port, iso, now, shared, tool, until, until_equal
from harness.programs import http, run
from harness.site import Site

ALL = {"clinical": "paging,discharge,reconciliation", "attending": "0711000001",
       "backup": "0711000002"}


def results(centre):
    return sorted(row["result"] for row in centre.rows("alerts"))


def hospital(centre, distribution="o3-3.7.1", **settings):
    centre.add_tenant(**{**ALL, **settings})
    site = Site(centre, files=[shared(f"openmrs/{distribution}/schema.sql")])
    site.stamp = site.openmrs.wall(now())
    return site


def start_watching(site):
    """Waits until the first read has set history aside."""
    site.start()
    until(lambda: "dependency.up name=openmrs for=clinical" in site.agent.log)


@pytest.mark.slow
@pytest.mark.parametrize("distribution", ["o3-3.7.1", "bahmni-0.94", "refapp-2.6-legacy"])
def test_only_a_new_critical_result_pages(centre, distribution):
    site = hospital(centre, distribution)
    openmrs = site.openmrs
    patient = openmrs.patient()
    openmrs.observe(9.1)
    centre.start()
    start_watching(site)

    openmrs.observe(4.0)
    openmrs.observe(9.2, voided=1)
    openmrs.observe(9.3, obs_datetime=site.stamp - timedelta(days=30))
    first = openmrs.observe(7.5, patient)
    openmrs.observe(7.5, patient, previous_version=first)
    openmrs.observe(8.5, patient, previous_version=first)
    openmrs.observe(9.5, patient, previous_version=openmrs.observe(9.5, patient, voided=1))
    until_equal(lambda: results(centre),
                [f"concept 1133 {value} mmol/L" for value in (7.5, 8.5, 9.5)])
    assert "its tables can be read" in site.cli("check")


def test_a_late_commit_is_not_missed_and_a_restart_repeats_nothing(centre, hook):
    site = hospital(centre)
    centre.start()
    start_watching(site)
    with centre.servers.sql(site.openmrs.name) as slow:
        slow.begin()
        slow.cursor().execute(
            "INSERT INTO obs (concept_id, value_text, interpretation, obs_datetime, date_created,"
            " uuid) VALUES (7, 'late', 'CRITICALLY_ABNORMAL', NOW(), NOW(), 'late')")
        site.openmrs.observe(7)
        hook.expect(1)
        site.agent.kill()
        slow.commit()
    site.start()
    until_equal(lambda: results(centre), ["concept 1133 7 mmol/L", "concept 7 late"])
    hook.expect(2)


def test_clinical_events_leave_first_and_pass_a_full_outbox(centre):
    centre.add_tenant(**{**ALL, "clinical": "paging", "sealing": "off"})
    site = Site(centre)
    site.openmrs.book_many(2000)
    site.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}", disk_limit="128KB")
    until(lambda: "disk_limit" in site.agent.log)
    result = {"eventType": "CRITICAL_RESULT", "alertId": "a", "timestamp": iso(now())}
    site.cli("submit", "-", input=json.dumps([result, result]))
    site.agent.stop()

    with centre.connect() as connection:
        channel = connection.channel()
        channel.queue_declare("copy", exclusive=True)
        channel.queue_bind("copy", "appointment.exchange", "#")
        site.start()
        deliveries = channel.consume("copy", inactivity_timeout=60)
        assert [next(deliveries)[0].routing_key for _ in range(2)] == [
            "clinical.clinic.CRITICAL_RESULT"] * 2


class Minio:
    def __init__(self, folder):
        self.program = tool("minio", "minio")
        self.folder = folder / "minio"
        self.port = free_port()
        self.bucket = f"http://127.0.0.1:{self.port}/summaries"
        self.settings = {"s3_url": self.bucket, "s3_access_key": "clinicwire",
                         "s3_secret_key": "minio-secret"}
        (self.folder / "summaries").mkdir(parents=True)
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [self.program, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", self.folder],
            env={**os.environ, "HOME": str(self.folder.parent), "MINIO_UPDATE": "off",
                 "MINIO_BROWSER": "off", "MINIO_ROOT_USER": "clinicwire",
                 "MINIO_ROOT_PASSWORD": "minio-secret"}, stdout=subprocess.DEVNULL)
        until(lambda: http(f"http://127.0.0.1:{self.port}/minio/health/cluster")[0] == 200)

    def get(self, key):
        return run(["curl", "-sf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3",
                    "-u", "clinicwire:minio-secret", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                    f"{self.bucket}/{key}"]).stdout

    def summaries(self):
        return sorted(re.findall(r"<Key>discharges/clinic/(.*?)\.txt</Key>", self.get("")))

    def close(self):
        self.process.kill()
        self.process.wait()


@pytest.mark.slow
def test_a_summary_is_stored_once_storage_is_back(centre, closing):
    minio = closing(Minio(centre.folder))
    site = hospital(centre)
    openmrs = site.openmrs
    openmrs.sql("CREATE TABLE encounter_diagnosis (encounter_id INT, diagnosis_coded INT,"
                " diagnosis_non_coded VARCHAR(255), voided BOOL DEFAULT 0)")
    patient = openmrs.patient(name="Zoë")
    openmrs.book("review", ahead(days=9), patient)
    centre.start(**minio.settings)
    start_watching(site)
    site.expect_agreement()
    checking = ["check", *[f"--{k.replace('_', '-')}={v}" for k, v in minio.settings.items()]]
    assert "the bucket is there" in centre.cli(*checking)

    minio.close()
    visit = openmrs.add("visit", patient_id=patient, date_started="2026-01-02 08:00")
    admission = openmrs.add("encounter", patient_id=patient, visit_id=visit)
    openmrs.insert("encounter_diagnosis", encounter_id=admission, diagnosis_non_coded="Malaria")
    openmrs.add("orders", patient_id=patient, concept_id=71617, order_action="NEW")
    openmrs.add("encounter", uuid="leaving", patient_id=patient, visit_id=visit,
                encounter_type=openmrs.add("encounter_type", name="Discharge"),
                location_id=openmrs.add("location", name="Ward 2"), encounter_datetime=site.stamp)
    until(lambda: any(row["problem"] for row in centre.rows("discharges")))
    minio.start()
    until(lambda: centre.rows("discharges")[0]["storedAt"])
    summary = minio.get("discharges/clinic/leaving.txt")
    review = openmrs.wall(ahead(days=9)).date().isoformat()
    for part in ("Zoë", "Ward 2", "2026-01-02 08:00", "- Malaria", "- concept 71617", review):
        assert part in summary


@pytest.mark.slow
def test_findings_are_reported_once_and_close_themselves(centre, hook):
    site = hospital(centre, alert_limit="1s", order_limit="1h", findings_contact="0711000009")
    centre.start(reconcile_interval="1s")
    centre.start("clinical", reconcile_interval="1s")
    start_watching(site)
    for uuid, hours in (("old", 2), ("recent", 0)):
        site.openmrs.add("orders", uuid=uuid, order_action="NEW",
                         date_activated=site.stamp - timedelta(hours=hours))
    site.openmrs.observe(7, uuid="result")

    def findings():
        return sorted((row["kind"], row["subject"]) for row in centre.rows("findings")
                      if row["reportedAt"])
    both = [("pending_order", "old"), ("unacknowledged_alert", "result")]
    until_equal(findings, both)
    site.agent.stop()
    until_equal(findings, sorted([*both, ("silent_site", "clinic")]))

    site.openmrs.sql("UPDATE orders SET fulfiller_status = 'COMPLETED'")
    centre.cli("alerts", "ack", "result")
    site.start()
    until_equal(lambda: centre.rows("findings"), [])
    reports = [message for message in hook.messages() if message["kind"] == "finding"]
    assert len(reports) == len(centre.rows("findings", "--all")) >= 3
    assert hook.repeated() == []
