"""The API, the dashboard in a real browser, and the report."""
import csv
import io
import json
import re

import jsonschema
import pytest
from selenium.webdriver import Keys

from harness.basics import ROOT, ahead, iso, now, until, until_equal
from harness.browser import Browser
from harness.centre import PHONE, event
from harness.programs import http

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def busy(gateway, centre, hook):
    """One of everything."""
    centre.add_tenant("other")
    centre.cli("tenant", "set", "clinic", "--name=Nairobi Clinic", "--alert-limit=1s",
               "--clinical=paging,reconciliation", "--attending=0711000001", "--backup=0711000002")
    hook.answer = lambda request: 503 if "0000004" in request.body else 200
    centre.publish(event("told", patientName="Patient One", patientIdentifier="MRN-1"),
                   event("no-phone", patientName=MARKUP, phoneNumber=None),
                   event("died", phoneNumber=None, patientState="deceased"),
                   event("dead-letter", phoneNumber="0700000004"),
                   event("undated", startDateTime=None), b"not json")
    centre.publish(event("secret", patientName="Elsewhere", phoneNumber="0700000005"),
                   tenant="other")
    centre.expect("told", "sent", "scheduled")
    centre.expect("dead-letter", "failed attempts_exhausted", "scheduled")
    gateway.receipt(hook.messages("told")[0], "delivered")
    gateway.reply("I may be late")
    centre.settle()
    centre.operator = centre.token("operator")
    centre.staff = centre.token("front-desk", "--tenant", "clinic")
    return centre


@pytest.mark.slow
def test_the_api_is_as_its_openapi_file_says(busy):
    spec = json.loads(http(f"{busy.url}/openapi.json")[1])
    routes = re.findall(r'\{"(GET|POST)", "([^"]+)"', (ROOT / "processor/web/api.c").read_text())
    assert {(method.lower(), f"/{path}") for method, path in routes} == {
        (method, path) for path, methods in spec["paths"].items() for method in methods}

    busy.api(busy.staff, "opt-outs", {"phone": "0700000077"})
    busy.api(busy.staff, "clinical-events",
             {"eventType": "CRITICAL_RESULT", "alertId": "a", "timestamp": iso(now())})
    busy.start("clinical", reconcile_interval="1s")
    until(lambda: busy.rows("findings"))
    busy.publish(event("absent", ahead(days=-3), status="Missed"))
    until(lambda: busy.rows("overdue", "--tenant=clinic"))
    for arm in ("a", "b"):
        busy.quick.cli("programme", "add", arm)
    busy.quick.cli("tenant", "set", "clinic", "--programmes=ART = a")
    busy.quick.cli("trial", "start", "first", "--programme=a", "--arms=a,b")
    busy.sql("INSERT INTO hold (tenant_id, cause, id, since) VALUES ('', 'restore', 'a', 1)")
    for path in [path for method, path in routes if method == "GET"]:
        answer = busy.api(busy.operator, f"{path}?tenant=clinic&appointment=told")
        schema = spec["paths"][f"/{path}"]["get"]["responses"]["200"]["content"]
        schema = schema["application/json"]["schema"]
        jsonschema.validate(answer, {**schema, "components": spec["components"]})
        if "rows" in answer:
            name = schema["properties"]["rows"]["items"]["$ref"].split("/")[-1]
            assert set(answer["rows"][0]) == set(spec["components"]["schemas"][name]["properties"])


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
def test_staff_work_by_keyboard_on_a_phone(busy, closing):
    browser = closing(Browser(busy.folder))
    browser.resize(375, 760)
    browser.driver.get(busy.url)
    browser.expect("Sign in")
    browser.type("wrong", Keys.ENTER)
    browser.expect("wrong, expired or revoked")
    browser.type(busy.staff, Keys.ENTER)
    browser.expect("Patient One")
    assert MARKUP in browser.text and "Elsewhere" not in browser.text
    browser.photograph("phone-appointments")

    browser.press("Call list")
    until(lambda: "no phone number" in browser.text and "Patient One" not in browser.text)
    browser.press("Search")
    browser.expect("Each search is recorded")
    browser.type(Keys.TAB, "MRN-1", Keys.ENTER)
    browser.press(busy.api(busy.staff, "timeline?appointment=told")["rows"][0]["localStart"])
    browser.expect("receipt: delivered")
    browser.photograph("phone-timeline")

    browser.press("Replies")
    browser.expect("I may be late")
    browser.photograph("phone-replies")
    browser.press("Done")
    browser.expect("No reply needs a person")
    # A timed refresh clears the page's message, perhaps before it has been read.
    browser.stop_refreshing()
    browser.press("Opt-outs")
    browser.expect("No number has opted out")
    browser.type(Keys.TAB, "12", Keys.ENTER)
    browser.expect("is not a number")


@pytest.mark.slow
def test_the_operators_page_updates_itself_and_says_when_it_cannot(busy, closing):
    browser = closing(Browser(busy.folder))
    browser.driver.get(f"{busy.url}/#token={busy.operator}")
    browser.expect("1 delivered")
    assert busy.operator not in browser.driver.current_url
    browser.photograph("overview")
    busy.add_tenant("newcomer")
    browser.expect("newcomer")
    browser.press("Set aside")
    browser.expect("not valid JSON")
    browser.photograph("set-aside")
    assert browser.driver.get_log("browser") == []
    busy.roles.stop()
    browser.expect("The centre does not answer")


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
