"""Who may do what: every route as every role and scope, and a person's way in and out."""
import json
import urllib.request

import pytest

from harness.basics import day, until, until_equal
from harness.centre import event
from harness.clinic import ROUTES, raise_alert
from harness.programs import http
from harness.site import Site

DESK = """me sites attendance trials holds activity unreached appointments calls calls/undo
    phones/wrong call-only reminders/restart overdue search timeline replies threads replies/close
    replies/reopen replies/answer opt-outs opt-outs/check opt-outs/lift alerts alerts/acknowledge
    alerts/reopen findings clinical-events sync-batches""".split()
LEAD = "announcements/withdraw closed-days people people/remove".split()
RANKS = {"desk": 0, "lead": 1, "operator": 2}
# Each one's role, the clinics that they cover, and their flags.
VISITORS = {
    "desk": ("desk", {"clinic"}, ["--tenants=clinic"]),
    "desk of art": ("desk", {"clinic"}, ["--tenants=clinic", "--programmes=art"]),
    "desk of a group": ("desk", {"clinic", "near"}, ["--groups=west"]),
    "desk elsewhere": ("desk", {"far"}, ["--tenants=far"]),
    "lead": ("lead", {"clinic"}, ["--tenants=clinic"]),
    "lead of a group": ("lead", {"clinic", "near"}, ["--groups=WEST", "--programmes=art"]),
    "operator": ("operator", {"clinic", "near", "far"}, []),
}


def least_role(method, path):
    if path in DESK or (method, path) == ("GET", "announcements"):
        return "desk"
    return "lead" if path in LEAD or path == "announcements" else "operator"


class Device:
    """Signed in by an invitation."""

    def __init__(self, centre, link):
        self.centre = centre
        request = urllib.request.Request(
            f"{centre.url}/api/v1/sign-in", json.dumps({"invitation": link.split("=")[1]}).encode(),
            {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            self.set_cookie = reply.headers["Set-Cookie"]
        self.headers = {"Cookie": f"other=1; {self.set_cookie.split(';')[0]}"}

    def call(self, path, body=None, **headers):
        return http(f"{self.centre.url}/api/v1/{path}", None if body is None else json.dumps(body),
                    {"Content-Type": "application/json", **self.headers, **headers})


def invite(centre, name, *flags):
    return centre.quick.rows("people", "invite", name, *flags)[0]["link"]


def with_token(centre, token):
    device = Device.__new__(Device)
    device.centre, device.headers = centre, {"Authorization": f"Bearer {token}"}
    return device


@pytest.fixture
def county(gateway, centre, hook):
    """Whatever is of a clinic, or of the private programme, is marked as its own."""
    quick = centre.quick
    quick.cli("programme", "add", "art", "--private=yes")
    quick.add_tenant("near", groups="west")
    quick.add_tenant("far")
    quick.cli("tenant", "set", "clinic", "--groups=west", "--programmes=ART = art, OPD = default")
    for number, mark in enumerate(["clinic", "near", "far", "art"]):
        tenant, phone = mark.replace("art", "clinic"), f"+25470000001{number}"
        details = {"patientName": f"Secret of-{mark}", "phoneNumber": phone,
                   "serviceName": "ART" if mark == "art" else "OPD"}
        centre.publish(event(f"of-{mark}", **details),
                       event(f"missed-of-{mark}", day(-3), status="Missed", **details),
                       tenant=tenant)
        gateway.receipt(hook.expect(1, f"of-{mark}")[0], "failed")
        gateway.reply(f"Words of-{mark}", phone)
        quick.cli("optout", "add", f"--tenant={tenant}", f"--phone={phone}")
        if mark != "art":
            quick.cli("tenant", "set", tenant, "--clinical=paging", "--attending=0711000001",
                      "--backup=0711000002")
            raise_alert(centre, f"of-{mark}", tenant)
    until_equal(lambda: len(quick.rows("alerts")), 3)
    return centre


@pytest.mark.slow
def test_every_route_as_every_role_and_scope(county):
    devices = {name: Device(county, invite(county, name, f"--role={role}", *flags))
               for name, (role, _, flags) in VISITORS.items()}
    visitors = {**VISITORS, "staff token": ("desk", {"clinic"}, []),
                "operator's token": VISITORS["operator"]}
    devices["staff token"] = with_token(county, county.token("a", "--tenant=clinic"))
    devices["operator's token"] = with_token(county, county.token("b"))
    spec = json.loads(http(f"{county.url}/openapi.json")[1])["paths"]
    for method, path in [route for route in ROUTES if not route[1].startswith("sign-")]:
        least = least_role(method, path)
        assert spec[f"/{path}"][method.lower()]["x-role"] == least
        body = None if method == "GET" else {"text": "secret", "paused": "wrong"}
        assert with_token(county, "wrong").call(path, body)[0] == 401
        for name, (role, covered, flags) in visitors.items():
            unseen = {"clinic", "near", "far"} - covered
            if role != "operator" and "--programmes=art" not in flags:
                unseen |= {"art"}
            for tenant in ("clinic", "near", "far", ""):
                status, text = devices[name].call(
                    f"{path}?tenant={tenant}&appointment=of-art&all=true", body)
                case = (method, path, name, tenant, status, text[:200])
                allowed = RANKS[role] >= RANKS[least] and tenant in covered | {""}
                assert status in ((200, 400, 404) if allowed else (403,)), case
                assert not [mark for mark in unseen if f"of-{mark}" in text], case
    for path in ("appointments", "overdue", "unreached", "threads", "opt-outs"):
        assert "of-art" in devices["desk of art"].call(f"{path}?all=true")[1]
        assert "of-near" in devices["desk of a group"].call(f"{path}?tenant=near&all=true")[1]


@pytest.mark.slow
def test_no_action_reaches_what_its_maker_cannot_see(county):
    lead = Device(county, invite(county, "Lead", "--role=lead", "--tenants=clinic"))
    replies = {row["text"]: row["id"] for row in county.rows("replies", "--all")}
    for number, mark in ((1, "near"), (3, "art")):
        visit, reply = {"appointmentUuid": f"of-{mark}"}, {"id": replies[f"Words of-{mark}"]}
        for path, body in [("calls", {**visit, "outcome": "died"}), ("calls/undo", visit),
                           ("call-only", visit), ("reminders/restart", visit),
                           ("replies/close", reply), ("replies/reopen", reply),
                           ("replies/answer", {**reply, "text": "x"}),
                           ("opt-outs/lift", {"phone": f"070000001{number}"}),
                           ("alerts/acknowledge", {"alertId": f"of-{mark}"}),
                           ("alerts/reopen", {"alertId": f"of-{mark}"})]:
            assert lead.call(path, body)[0] == 404, (path, mark)
        assert "Secret" not in lead.call("opt-outs/check", {"phone": f"070000001{number}"})[1]
    theirs = county.api(county.token("op"), "announcements?tenant=near",
                        {"on": f"{day(5):%F}", "text": "x"})
    assert lead.call("announcements/withdraw", {"id": theirs["id"]})[0] == 404

    invite(county, "Nurse", "--tenants=clinic", "--programmes=art")
    for person in [{"tenants": "near"}, {"groups": "west"}, {"role": "operator"},
                   {"tenants": "clinic", "role": "lead"},
                   {"tenants": "clinic", "programmes": "art"}]:
        assert lead.call("people", {"name": "New", **person})[0] == 403, person
    assert lead.call("people", {"name": "NURSE", "tenants": "clinic"})[0] == 400
    for name in ("Nurse", "Lead"):
        assert lead.call("people/remove", {"name": name})[0] == 404
    assert json.loads(lead.call("people")[1])["rows"] == []


@pytest.mark.slow
def test_an_answer_is_as_private_as_the_reply_that_it_answers(gateway, centre, hook):
    centre.quick.cli("programme", "add", "art", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art, OPD = default")
    centre.publish(event("art", day(8), serviceName="ART"), event("opd", day(9), serviceName="OPD"))
    until_equal(lambda: len(centre.quick.appointments()), 2)
    nurse = centre.token("nurse", "--tenant=clinic", "--programmes=art")
    centre.api(nurse, "replies/answer", {"id": gateway.reply("My pills?")["id"], "text": "Ready"})
    hook.expect(1, "art")
    desk = centre.token("desk", "--tenant=clinic")
    assert "Ready" not in str([centre.api(desk, "timeline?appointment=opd"),
                               centre.api(desk, "threads?all=true")])


def test_a_link_works_once_and_a_sign_in_ends_when_idle(gateway, centre):
    def sign_in(link):
        return http(f"{centre.url}/api/v1/sign-in", json.dumps({"invitation": link.split("=")[1]}),
                    {"Content-Type": "application/json"})[0]

    def age(days):
        centre.sql("UPDATE staff_sign_in SET used_at = used_at - %s", days * 86400 * 10**6)
    replaced, link = [invite(centre, "Desk", "--tenants=clinic") for _ in range(2)]
    device = Device(centre, link)
    assert "; HttpOnly; SameSite=Strict" in device.set_cookie
    expired = invite(centre, "Late", "--tenants=clinic", "--expires=1ms")
    assert [sign_in(each) for each in (link, replaced, expired)] == [403] * 3
    assert device.call("search", {"text": "a"}, **{"Content-Type": "text/plain"})[0] == 403
    stored = str([centre.sql(f"SELECT * FROM staff_{table}") for table in ("sign_in", "member")])
    assert device.set_cookie[11:75] not in stored and expired.split("=")[1] not in stored

    age(13)
    assert device.call("search", {"text": "a"})[0] == 200
    assert centre.rows("audit")[0]["actor"] == "person Desk"
    age(13)
    assert device.call("me", **{"Clinicwire-Unattended": "yes"})[0] == 200
    age(2)
    assert device.call("me")[0] == 401
    devices = [Device(centre, invite(centre, "desk", "--tenants=clinic")) for _ in range(2)]
    devices[0].call("sign-out", {})
    assert [each.call("me")[0] for each in devices] == [401, 200]
    centre.cli("people", "remove", "Desk")
    assert devices[1].call("me")[0] == 401


@pytest.mark.slow
def test_a_file_invites_all_or_none_and_can_be_run_again(gateway, centre):
    sheet = centre.folder / "staff.csv"
    sheet.write_text("name,clinic\nOne,\nTwo,nowhere\n")
    words = ("people", "import", sheet, "--tenant=clinic")
    assert "because of Two" in centre.refusal(*words, "--yes")
    sheet.write_text("name,clinic\n" + "".join(f"Desk {number},\n" for number in range(60)))
    assert {row["link"] for row in centre.rows(*words, "--dry-run")} == {None}
    assert centre.rows("people", "list") == []
    device = Device(centre, centre.rows(*words, "--yes")[0]["link"])
    again = centre.rows(*words, "--yes")
    assert [row["state"] for row in again] == ["signed_in"] + ["invited"] * 59

    centre.cli("people", "set", "desk 0", "--role=lead")
    assert json.loads(device.call("people")[1])["total"] == 59
    centre.cli("tenant", "remove", "clinic", "--yes")
    centre.add_tenant()
    assert device.call("appointments?tenant=clinic")[0] == 403


@pytest.mark.slow
def test_an_openmrs_attribute_marks_a_patient_to_be_rung_and_marks_are_forgotten(gateway, centre,
                                                                                 hook):
    site = Site(centre)
    patient = site.openmrs.patient()
    site.openmrs.set_attribute(patient, "Cannot read", "true")
    site.openmrs.book("a", patient=patient)
    site.start(call_only_attribute="cannot read")
    centre.expect("a", "skipped call_only", "skipped call_only")
    staff, visit = centre.token("desk", "--tenant=clinic"), {"appointmentUuid": "a"}
    assert [row["callOnly"] for row in centre.api(staff, "calls")["rows"]] == ["openmrs"]
    centre.api(staff, "call-only", {**visit, "callOnly": False}, status=400)
    site.openmrs.set_attribute(patient, "Cannot read", "false")
    hook.expect(1)

    centre.api(staff, "replies/answer", {"id": gateway.reply("Hello")["id"], "text": "Our words"})
    until(lambda: "staff" in [each["kind"] for each in hook.messages()])
    centre.api(staff, "call-only", visit)
    centre.cli("forget", "--tenant=clinic", "--phone=0700000001", "--yes")
    assert centre.sql("SELECT count(*) FROM note") == [(0,)]
    assert "Our words" not in str([centre.api(staff, path) for path in (
        "timeline?appointment=a", "threads?all=true")])
