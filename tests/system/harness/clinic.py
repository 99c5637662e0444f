"""Data for the dashboard's tests."""
import re

from .basics import ROOT, ahead, day, iso, now, until
from .centre import event

ROUTES = re.findall(r'\{"(GET|POST)", +"([^"]+)",', (ROOT / "processor/web/api.c").read_text()) + [
    ("POST", route) for path in sorted(ROOT.glob("processor/actions/*/*.c"))
    for route in re.findall(r'\.route = "([^"]+)"', path.read_text())]
MARKUP = "<img src=x onerror=alert(1)>"


def fill_with_one_of_everything(centre, gateway, hook):
    centre.quick.add_tenant("other")
    centre.quick.cli("tenant", "set", "clinic", "--name=Nairobi Clinic", "--alert-limit=1s",
                     "--clinical=paging,reconciliation", "--attending=0711000001",
                     "--backup=0711000002")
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


def raise_alert(centre, name, tenant="clinic", **fields):
    centre.publish({"alertId": name, "timestamp": iso(now()), "result": f"Potassium of {name}",
                    "patientIdentifier": f"MRN-{name}", **fields},
                   tenant=tenant, prefix="clinical", kind="CRITICAL_RESULT")


def fill_the_other_lists(centre):
    """After fill_with_one_of_everything(), no list is then empty."""
    quick = centre.quick
    centre.api(centre.staff, "opt-outs", {"phone": "0700000077"})
    raise_alert(centre, "a")
    raise_alert(centre, "b", timestamp="yesterday")
    centre.start("clinical", reconcile_interval="1s")
    until(lambda: quick.rows("findings"))
    centre.publish(event("absent", ahead(days=-3), status="Missed"))
    until(lambda: quick.rows("overdue", "--tenant=clinic"))
    for arm in ("a", "b"):
        quick.cli("programme", "add", arm)
    quick.cli("tenant", "set", "clinic", "--programmes=ART = a", "--groups=west")
    quick.cli("trial", "start", "first", "--programme=a", "--arms=a,b")
    quick.cli("people", "invite", "Desk", "--tenants=clinic")
    centre.api(centre.operator, "announcements?tenant=clinic",
               {"on": f"{day(9):%F}", "text": "Closed", "closeDay": True})
    centre.sql("INSERT INTO hold (tenant_id, cause, id, since) VALUES ('', 'restore', 'a', 1)")
