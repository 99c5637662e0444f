"""The API beneath the dashboard, its strings, and the report."""
import csv
import io
import json
import re

import jsonschema
import pytest

from harness.basics import ROOT, ahead, iso, now, until_equal
from harness.centre import PHONE, event
from harness.clinic import ROUTES, fill_the_other_lists
from harness.programs import http


def test_the_api_is_as_its_openapi_file_says(busy):
    spec = json.loads(http(f"{busy.url}/openapi.json")[1])
    assert {(method.lower(), f"/{path}") for method, path in ROUTES} == {
        (method, path) for path, methods in spec["paths"].items() for method in methods}

    fill_the_other_lists(busy)
    for path in [path for method, path in ROUTES if method == "GET"]:
        answer = busy.api(busy.operator, f"{path}?tenant=clinic&appointment=told")
        schema = spec["paths"][f"/{path}"]["get"]["responses"]["200"]["content"]
        schema = schema["application/json"]["schema"]
        jsonschema.validate(answer, {**schema, "components": spec["components"]})
        assert set(answer) == set(schema["properties"]), path
        for member, its in schema["properties"].items():
            if "$ref" in its.get("items", {}) and (path, member) != ("me", "tenants"):
                row = spec["components"]["schemas"][its["items"]["$ref"].split("/")[-1]]
                assert set(answer[member][0]) == set(row["properties"]), (path, member)


@pytest.mark.parametrize("kind, source, pattern", [
    ("reason", "message/message.c", r'\[REASON_\w+\] = \{"(\w+)"'),
    ("kind", "message/kind.c", r'\[KIND_\w+\] = \{"(\w+)"'),
    ("call", "patient/note_kind.c", r'\{"(\w+)", "[^"]+", CALL'),
    ("advice", "replies/reply.c", r'\[REPLY_\w+\] = \{"(\w+)"'),
])
def test_each_of_the_centres_codes_has_its_words(kind, source, pattern):
    """The type checker sees to it that French has whatever English has."""
    codes = re.findall(pattern, (ROOT / "processor/rules" / source).read_text(), re.S)
    if kind == "advice":
        codes = codes[codes.index("unclear"):]
    strings = (ROOT / "processor/web/files/strings/en.js").read_text()
    words = re.search(rf"\n    {kind}: \{{(.*?)\n    \}}", strings, re.S)[1]
    assert len(codes) > 5
    assert [code for code in codes if f" {code}:" not in words] == []


def test_lists_page_and_filter(gateway, centre):
    centre.publish(*[event(f"v{number}", ahead(days=2, minutes=number), patientName=name,
                           phoneNumber=f"070000001{number}")
                     for number, name in enumerate(["Zoë Demo", "Zoe Other", "Abel Demo"])])
    token = centre.token("desk", "--tenant=clinic")

    def found(query="", words=""):
        status, text = http(f"{centre.url}/api/v1/appointments?days=7&{query}", None,
                            {"Authorization": f"Bearer {token}", "Clinicwire-Filter": words})
        answer = json.loads(text)
        return (answer["total"], [row["appointmentUuid"] for row in answer["rows"]]) \
            if status == 200 else status
    until_equal(found, (3, ["v0", "v1", "v2"]))
    assert found("offset=1&limit=1") == (3, ["v1"])
    assert found("offset=1", "demo") == (2, ["v2"])
    assert found(words="ZOE") == (2, ["v0", "v1"])
    assert found(words="0700%20000012") == (1, ["v2"])
    assert found("reminder=failed") == (0, [])
    assert [found("limit=2001"), found("offset=-1"), found(words="%ff")] == [400] * 3
    for text, uuids in {"zoe dem": ["v0"], "demo": ["v0", "v2"], "emo": [], "%": []}.items():
        rows = centre.api(token, "search", {"text": text})["rows"]
        assert [row["appointmentUuid"] for row in rows] == uuids


@pytest.mark.slow
def test_staff_see_only_their_own_and_each_look_is_recorded(busy):
    for path in ("overview", "rejected", "dead-letters", "appointments?tenant=other"):
        busy.api(busy.staff, path, status=403)
    busy.api(busy.staff, "timeline?appointment=secret", status=404)
    assert busy.api(busy.staff, "search", {"text": "0700000005"})["rows"] == []
    assert [row["tenantId"] for row in busy.api(busy.staff, "sites")["rows"]] == ["clinic"]
    assert {row["appointmentUuid"] for row in busy.api(busy.staff, "calls")["rows"]} == {
        "no-phone", "dead-letter"}
    assert len(busy.api(busy.staff, "search", {"text": "mrn-1"})["rows"]) == 1

    audit = busy.rows("audit")
    assert [row["action"] for row in audit if row["actor"] == "token front-desk"] == [
        "search", "view calls", "search"]
    assert "0700000005" not in json.dumps(audit)
    assert busy.staff not in str(busy.sql("SELECT * FROM token"))
    busy.cli("token", "revoke", "front-desk")
    busy.api(busy.staff, "me", status=401)
    brief = busy.token("brief", "--expires=1ms")
    busy.api(brief, "me", status=401)


@pytest.mark.slow
def test_the_report_adds_up_and_is_safe_in_a_spreadsheet(busy):
    busy.sql("UPDATE attempt SET cost_millionths = 800000, currency = '=1,'"
             " WHERE outcome = 'accepted'")
    rows = busy.rows("report", "--since=1d", f"--until={iso(ahead(days=1))}")
    assert sum(row["appointments"] for row in rows) == len(busy.rows("appointments")) == 6
    assert sum(row["messages"] for row in rows) == len(busy.messages())
    assert {row["state"]: row["appointments"] for row in rows if row["provider"] == "hook"} == {
        "delivered": 1, "failed": 1, "sent": 1}
    [delivered] = [row for row in rows if row["state"] == "delivered"]
    assert delivered == {"tenantId": "clinic", "provider": "hook", "state": "delivered",
                         "reason": None, "appointments": 1, "messages": 1, "segments": 1,
                         "cost": "0.800000", "currency": "=1,"}
    assert sum(row["segments"] for row in rows) == sum(
        site["segmentsThisMonth"] for site in busy.rows("status"))

    table = list(csv.DictReader(io.StringIO(busy.cli("report", "--csv", "--tenant=other"))))
    assert {row["currency"] for row in table} == {"", "'=1,"}
    assert "(total)" in busy.cli("report", "--month", now().strftime("%Y-%m"))
    assert busy.rows("report", "--month=2020-01") == []


@pytest.mark.slow
def test_public_metrics_need_a_token_and_logs_can_be_json(gateway, centre):
    proxied = {"X-Forwarded-For": "192.0.2.7"}
    assert http(f"{centre.url}/metrics", headers=proxied)[0] == 401
    token = {"Authorization": f"Bearer {centre.token('prometheus')}"}
    assert http(f"{centre.url}/metrics", headers={**proxied, **token})[0] == 200

    centre.roles.stop()
    roles = centre.start(log_format="json")
    centre.publish(event("a"))
    until_equal(lambda: "sent" in [json.loads(line).get("state")
                                   for line in roles.log.splitlines()], True)
    assert PHONE not in roles.log + http(f"{roles.url}/metrics")[1]
