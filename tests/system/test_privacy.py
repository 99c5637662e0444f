"""Sealing, keys and erasure."""
import base64
import hashlib
import json
import os
import re

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import pytest

from harness.basics import ROOT, ahead, free_port, iso, now, until, until_equal
from harness.centre import PHONE, event
from harness.peers import Link
from harness.programs import http


def seal(key, routing_key, plain, nonce=None):
    """From docs/security.md alone."""
    nonce = nonce or os.urandom(12)
    return (b"CWS\x01" + hashlib.sha256(key).digest()[:8] + nonce
            + AESGCM(key).encrypt(nonce, plain, f"CWS1 {routing_key}".encode()))


def sealed_by(centre, tenant, routing_key, body):
    key = base64.b64decode(centre.agent_setting(tenant, "sealing_key"))
    return seal(key, routing_key, json.dumps(body).encode())


def test_the_documented_vector_is_right():
    vector = dict(re.findall(r"^(key|nonce|routing key|event|envelope) +(\S.*)$",
                             (ROOT / "docs/security.md").read_text(), re.M))
    assert seal(base64.b64decode(vector["key"]), vector["routing key"], vector["event"].encode(),
                bytes.fromhex(vector["nonce"])) == base64.b64decode(vector["envelope"])


def found_in(planted, *paths):
    def read(path):
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return b""

    files = [each for path in paths for each in [path, *path.rglob("*")] if each.is_file()]
    assert files
    return {(word, each.name) for each in files for data in [read(each)] for word in planted
            if word.encode() in data}


def found_at(centre, planted):
    """Stops MariaDB, so that all it holds is in its files."""
    centre.servers.control("stop", "mariadb")
    servers = centre.servers.folder
    return found_in(planted, servers / "mariadb" / centre.name, servers / "external",
                    servers / "internal", *servers.glob("*.log"), *centre.folder.glob("*.log"))


def test_planted_details_are_found_nowhere(site, link, hook):
    centre, openmrs = site.centre, site.openmrs
    planted = ["Xylophonia", "711223344", "qwertz@example.org", "Zymurgy", "Quokka", "ID-77001122",
               "hush-signing-key"]
    templates = centre.folder / "texts"
    templates.write_text("[en]\nreminder = [{name}] [{service}] [{instructions}] {date}")
    centre.cli("tenant", "set", "clinic", "--templates-file", templates)
    centre.cli("provider", "set", "hook", "--set", "secret=hush-signing-key")
    patient = openmrs.patient("0711223344", "Xylophonia")
    openmrs.set_attribute(patient, "email", "qwertz@example.org")
    openmrs.insert("patient_identifier", patient_id=patient, identifier="ID-77001122")
    openmrs.sql("UPDATE appointment_service SET name = 'Zymurgy'")
    openmrs.book("a", patient=patient, comments="Quokka")
    hook.answer = lambda request: (500, request.body) if len(hook.requests) == 1 else 200

    link.cut()
    port = free_port()
    site.start(send_comments="yes", http_listen=f"127.0.0.1:{port}")
    until_equal(lambda: site.status()["backlog"], 1)
    assert found_in(planted, site.state_dir) == set()
    link.mend()
    refused = event("b", patientName="Xylophonia", startDateTime="Quokka")
    centre.publish(sealed_by(centre, "clinic", "appointment.clinic.CREATED", refused),
                   url=centre.servers.amqp_url("external", centre.name))
    centre.expect("a", "sent", "scheduled")
    assert hook.messages()[0]["text"].startswith("Xylophonia Zymurgy Quokka")
    assert len(centre.rows("rejected", "list")) == 1
    assert "sent" in centre.cli("why", "--tenant", "clinic", "--patient", "id-77001122")

    metrics = http(f"http://127.0.0.1:{port}/metrics")[1] + http(centre.roles.url + "/metrics")[1]
    assert not any(word in metrics for word in planted)
    assert found_at(centre, planted) | found_in(planted, site.state_dir) == set()
    # The test's OpenMRS shares the server, so its own folder shows that the search can find them.
    assert len(found_in(planted, centre.servers.folder / "mariadb" / openmrs.name)) >= 6


@pytest.mark.slow
def test_planted_results_and_replies_are_found_nowhere(gateway, centre, hook):
    planted = ["Wombatium", "ID-55443322", "722334455", "Axolotl"]
    centre.add_tenant("ward", clinical="paging", attending="0711000001", backup="0711000002")
    alert = {"alertId": "a", "timestamp": iso(now()), "result": "Wombatium 7",
             "patientIdentifier": "ID-55443322"}
    centre.publish(sealed_by(centre, "ward", "clinical.ward.CRITICAL_RESULT", alert),
                   tenant="ward", prefix="clinical", kind="CRITICAL_RESULT")
    hook.expect(1)
    assert "Wombatium" in hook.messages()[0]["text"]
    assert gateway.reply("Axolotl", sender="+254722334455")["text"] == "Axolotl"
    assert gateway.reply("STOP", sender="+254722334455")["outcome"] == "opted_out"
    assert found_at(centre, planted) == set()


def test_tampered_and_cross_tenant_envelopes_are_refused(running, hook):
    running.add_tenant("other")
    created = "appointment.clinic.CREATED"
    tampered = bytearray(sealed_by(running, "clinic", created, event("tampered")))
    tampered[30] ^= 1
    good = sealed_by(running, "clinic", created, event("good"))
    running.publish(good, tenant="other")
    running.publish(good, kind="CANCELLED")
    running.publish(bytes(tampered), good[:20], b"CWS\x09" + good[4:],
                    sealed_by(running, "other", created, event("others-key")), good)
    hook.expect(1, "good")
    until_equal(lambda: [row["reason"].startswith("envelope")
                         for row in running.rows("rejected", "list")], [True] * 6)
    assert list(running.appointments()) == ["good"]


@pytest.mark.slow
def test_a_tenant_can_require_sealing(running):
    running.cli("tenant", "set", "clinic", "--sealing", "required")
    running.publish(event("plain"))
    assert "requires sealing" in until(lambda: running.rows("rejected", "list"))[0]["reason"]
    assert running.appointments() == {}


@pytest.mark.slow
def test_key_rotation_while_running(running, hook):
    running.publish(event("before"))
    hook.expect(1)
    running.cli("key", "rotate")
    running.publish(event("after"))
    hook.expect(2)
    assert running.cli("why", "--phone", PHONE).count("Start:") == 2
    [retired] = running.folder.glob("master.key.retired-*")
    assert "wrong key" in running.refusal("status", "--key-file", retired)


@pytest.mark.slow
def test_a_wrong_or_missing_key_stops_a_role_and_rejects_nothing(centre, hook):
    centre.add_tenant()
    centre.publish(event("a"))
    key = centre.key_file.read_text()
    centre.key_file.write_text(f"version = 1\nkey = {base64.b64encode(bytes(32)).decode()}\n")
    assert "wrong key" in centre.refusal("run")
    centre.key_file.unlink()
    assert "key_file" in centre.refusal("run", "inbound")
    assert "key_file" in centre.refusal("init")
    assert not centre.key_file.exists()
    centre.key_file.write_text(key)
    centre.start()
    hook.expect(1)
    assert centre.rows("rejected", "list") == []


def test_tls_to_mariadb_cannot_be_stripped(centre, closing):
    def hide_tls(greeting):
        capabilities = greeting.index(b"\0", 5) + 14
        altered = bytearray(greeting)
        altered[capabilities + 1] &= ~0x08
        return bytes(altered)

    centre.cli("status", "--database-tls")
    link = closing(Link(centre.servers.port("mariadb"), hide_tls))
    url = f"mariadb://admin:{centre.servers.password}@127.0.0.1:{link.port}/{centre.name}"
    assert "TLS" in centre.refusal("status", "--database-tls", "--database-url", url)
    assert b"admin" not in link.sent
    centre.cli("status", "--database-url", url)
    assert b"admin" in link.sent


def test_details_are_erased_and_a_replay_brings_nothing_back(centre, hook):
    centre.quick.add_tenant(notify_changes="no")
    roles = centre.start(detail_retention="2s")
    centre.publish(event("a"), b"bad", event("coming", ahead(days=3), phoneNumber="0700000002"),
                   event("undated", startDateTime=None))
    centre.expect("a", "sent", "scheduled")
    booking = event("a", ahead(minutes=-1), status="Completed")
    centre.publish(booking)
    until_equal(lambda: {uuid: row["erased"] for uuid, row in centre.appointments().items()},
                {"a": True, "undated": True, "coming": False})
    assert centre.rows("rejected", "list") == []
    centre.publish(booking, {**booking, "patientName": "Late Copy"},
                   event("last", ahead(days=3), phoneNumber=None))
    until(lambda: "last" in centre.appointments())
    centre.refusal("why", "--phone", PHONE)
    story = centre.cli("why", "a")
    assert "accepted" in story and PHONE not in story

    roles.stop()
    centre.start(detail_retention="2s", record_retention="2s")
    until_equal(lambda: centre.sql("SELECT count(*) FROM attempt"), [(0,)])
    until_equal(lambda: centre.quick.rows("audit"), [])
    assert len(hook.requests) == 1


def test_forget_erases_one_patient_for_good(running, hook):
    who = {"patientUuid": "patient-1", "patientIdentifier": "100GEJ", "patientName": "Some One"}
    running.publish(event("a", **who), event("bad", timestamp=None, **who),
                    event("other", phoneNumber="0700000002", patientUuid="patient-2"))
    hook.expect(2)
    running.settle()
    said = running.cli("forget", "--tenant", "clinic", "--patient", "100gej", "--yes")
    assert "1 appointments and 1 rejected" in said
    running.publish(event("a", ahead(hours=6), timestamp=iso(now()), **who), event("new", **who))
    running.expect("new", "skipped erased", "skipped erased")
    running.refusal("why", "--phone", PHONE)
    assert PHONE not in running.cli("why", "a")
    assert "+254700000002" in running.cli("why", "other")
    assert len(hook.requests) == 2
    assert "100" not in running.rows("audit")[0]["detail"]
