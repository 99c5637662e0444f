"""Critical results: the page, each way of acknowledging it, and escalation."""
import json
import re
from datetime import timedelta

import pytest

from harness.basics import iso, now, until, until_equal
from harness.centre import event
from harness.clinic import raise_alert
from harness.gateway import Gateway
from harness.peers import HANG_UP
from harness.programs import http

ATTENDING, BACKUP, ICU = "+254711000001", "+254711000002", "+254711000003"


class Ward:
    def __init__(self, centre, hook):
        self.centre = centre
        self.hook = hook
        centre.go_public()
        centre.cli("provider", "set", "hook", f"--set=secret={Gateway.SECRET}")
        # Nothing that holds reminders back holds a page back.
        centre.add_tenant(clinical="paging", attending="0711000001, ICU = 0711 000003",
                          backup=BACKUP, paused="yes", monthly_budget=1, quiet="00:01-00:00")
        self.gateway = Gateway(centre)

    def open(self, timeout, delay):
        self.settings = {"paging_timeout": timeout, "escalation_delay": delay}
        self.centre.cli("init", f"--escalation-delay={delay}")
        self.start()

    def start(self):
        self.roles = self.centre.start(port=self.centre.port, **self.settings)

    def alert(self, *ids, **fields):
        self.centre.publish(*[{"alertId": name, "timestamp": iso(now()), "result": "Potassium 7",
                               "patientIdentifier": name, **fields} for name in ids],
                            prefix="clinical", kind="CRITICAL_RESULT")

    def alerts(self):
        return {row["alertId"]: row for row in self.centre.rows("alerts", "--all")}

    def expect(self, name, *wanted):
        def state():
            row = self.alerts().get(name, {})
            return row.get("state"), row.get("page"), row.get("backupPage")
        until_equal(state, wanted)

    def depth(self, queue):
        return self.centre.depth("internal", queue)

    def end_the_delay(self):
        """In the database. The broker's own timer cannot be moved."""
        self.centre.sql("UPDATE alert SET escalate_at = timeout_at; UPDATE task SET publish_at = 1")

    def drain(self):
        """Waits until no task and no message is left that could still page anyone."""
        until_equal(lambda: self.centre.sql("SELECT count(*) FROM task"), [(0,)])
        until_equal(lambda: self.depth("alerts.paging.dlq"), 0)

    def recipients(self):
        return [message["to"] for message in self.hook.messages()]


@pytest.fixture
def ward(centre, hook):
    return Ward(centre, hook)


@pytest.mark.slow
def test_an_unanswered_page_goes_through_the_dlq_to_the_backup(ward, centre, hook):
    ward.open("2s", "3s")
    ward.alert("a", "a", timestamp=iso(now() - timedelta(hours=3)))
    until_equal(lambda: ward.depth("alerts.paging.dlq"), 1)
    # Without its task, only the broker can bring the escalation.
    centre.sql("DELETE FROM task")
    ward.expect("a", "escalated", "sent", "sent")
    ward.drain()
    assert ward.recipients() == [ATTENDING, BACKUP]
    assert hook.requests[1].at - hook.requests[0].at > 4.5
    assert "patient a: Potassium 7. It is 3 hours old" in hook.messages()[0]["text"]
    assert "\nescalations_total 1\n" in http(f"{centre.url}/metrics")[1]


@pytest.mark.slow
def test_many_wait_at_once_and_each_way_acknowledges_one(ward, centre, hook):
    ward.open("20m", "20m")
    ward.alert(*[f"filler-{number}" for number in range(60)])
    ward.alert("api", "command", "link")
    ward.alert("reply", locationName="icu")
    pages = {re.search(r"patient (\S+):", page["text"])[1]: page for page in hook.expect(64)}
    assert pages["reply"]["to"] == ICU

    centre.api(centre.token("lab", "--tenant", "clinic"), "alerts/acknowledge", {"alertId": "api"})
    centre.cli("alerts", "ack", "command")
    assert ward.gateway.reply("ack", sender=ATTENDING)["outcome"] == "unmatched_ack"
    code = re.search(r"ACK (\d+)", pages["reply"]["text"])[1]
    assert ward.gateway.reply(f"Ack {code}, on my way", sender=ICU)["outcome"] == "acknowledged"
    link = pages["link"]["text"].split()[-1]
    assert "<form" in http(link)[1]
    assert http(link[:-1] + "g", "")[0] == 404
    assert ward.alerts()["link"]["state"] == "open"
    assert "It is acknowledged" in http(link, "")[1]
    assert {name for name, row in ward.alerts().items() if row["state"] == "acknowledged"} == {
        "api", "command", "link", "reply"}


@pytest.mark.slow
def test_an_acknowledgment_in_the_dlq_stops_the_escalation(ward, centre):
    ward.open("1s", "20m")
    ward.alert("a")
    until_equal(lambda: ward.depth("alerts.paging.dlq"), 1)
    centre.cli("alerts", "ack", "a")
    with centre.connect("internal") as connection:
        # A rejected message takes the same way as one that has expired.
        channel = connection.channel()
        channel.basic_reject(channel.basic_get("alerts.paging.dlq")[0].delivery_tag, requeue=False)
    ward.end_the_delay()
    ward.drain()
    ward.expect("a", "acknowledged", "sent", "none")
    assert ward.recipients() == [ATTENDING]
    assert "\nescalations_total 0\n" in http(f"{centre.url}/metrics")[1]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_restart_neither_pages_again_nor_restarts_the_clock(ward, ending):
    ward.open("20m", "20m")
    ward.alert("a")
    ward.expect("a", "open", "sent", "none")
    before = ward.alerts()["a"]
    getattr(ward.roles, ending)()
    until_equal(lambda: ward.depth("alerts.paging.queue"), 1)
    ward.start()
    ward.alert("b")
    ward.expect("b", "open", "sent", "none")
    assert ward.alerts()["a"] == before
    assert ward.recipients() == [ATTENDING] * 2


@pytest.mark.slow
@pytest.mark.parametrize("answer, state", [(400, "failed"), (HANG_UP, "unknown")])
def test_a_page_that_may_not_have_gone_escalates_at_once(ward, hook, answer, state):
    answers = iter([answer, 503, 200])
    hook.answer = lambda request: next(answers)
    ward.open("20m", "20m")
    ward.alert("a")
    ward.expect("a", "escalated", state, "sent")
    assert ward.recipients() == [ATTENDING, BACKUP, BACKUP]


@pytest.mark.slow
@pytest.mark.repeats("The backup's first page was not delivered.")
def test_an_undelivered_page_escalates_at_once(ward, hook):
    ward.open("20m", "20m")
    ward.alert("a")
    ward.gateway.receipt(hook.expect(1)[0], "failed")
    ward.expect("a", "escalated", "failed", "sent")
    ward.gateway.receipt(hook.expect(2)[1], "failed")
    until_equal(ward.recipients, [ATTENDING, BACKUP, BACKUP])


@pytest.mark.slow
def test_a_crash_in_the_middle_of_the_call_escalates(ward, centre, hook):
    centre.cli("provider", "set", "hook", "--set=timeout=3s")
    hook.answer = lambda request: hook.stall(request) if ATTENDING in request.body else 200
    ward.open("20m", "20m")
    ward.alert("a")
    hook.expect(1)
    ward.roles.kill()
    ward.start()
    ward.expect("a", "escalated", "unknown", "sent")
    assert ward.recipients() == [ATTENDING, BACKUP]


@pytest.mark.slow
def test_the_ttl_changes_with_a_message_inside_and_a_lost_one_is_swept(ward, centre):
    ward.open("1s", "20m")
    ward.alert("a")
    until_equal(lambda: ward.depth("alerts.paging.dlq"), 1)
    centre.cli("init", "--escalation-delay=1h")
    with centre.connect("internal") as connection:
        channel = connection.channel()
        delivery, _, body = channel.basic_get("alerts.paging.dlq")
        assert json.loads(body)["alertId"] == "a"
        channel.basic_ack(delivery.delivery_tag)
    ward.end_the_delay()
    ward.expect("a", "escalated", "sent", "sent")


@pytest.mark.slow
def test_a_page_does_not_wait_behind_reminders(ward, centre, hook):
    centre.cli("provider", "set", "hook", "--set=rate=1")
    centre.add_tenant("busy")
    ward.open("20m", "20m")
    centre.publish(*[event(f"visit-{number}") for number in range(200)], tenant="busy")
    until(lambda: hook.requests)
    ward.alert("a")
    until(lambda: ATTENDING in ward.recipients())
    assert len(hook.requests) < 200


@pytest.mark.slow
def test_it_is_off_until_turned_on_and_needs_contacts(running):
    result = {"alertId": "a", "timestamp": iso(now())}
    running.publish(result, prefix="clinical", kind="CRITICAL_RESULT")
    assert "paging is off" in until(lambda: running.rows("rejected", "list"))[0]["reason"]
    change = ["tenant", "set", "clinic", "--clinical=paging"]
    assert "needs attending and backup" in running.refusal(*change, status=2)
    assert "not a phone" in running.refusal(*change, "--attending=Dr A", status=2)
    running.cli(*change, f"--attending={ATTENDING}", f"--backup={BACKUP}")
    running.cli("rejected", "replay")
    until_equal(lambda: [row["page"] for row in running.rows("alerts")], ["sent"])


def test_undo_takes_back_only_an_acknowledgment_that_is_one_s_own(gateway, centre, hook):
    centre.quick.cli("tenant", "set", "clinic", "--clinical=paging", "--attending=0711000001",
                     "--backup=0711000002")
    token = centre.quick.token("operator")
    raise_alert(centre, "a")
    hook.expect(1)
    for route in ("acknowledge", "acknowledge", "reopen", "acknowledge"):
        centre.api(token, f"alerts/{route}", {"alertId": "a"})
    assert gateway.reply("ACK", "+254711000001")["outcome"] == "acknowledged"
    assert "somebody else" in str(centre.api(token, "alerts/reopen", {"alertId": "a"}, status=400))
    [alert] = centre.rows("alerts", "--all")
    assert alert["state"] == "acknowledged" and alert["acknowledgedBy"].endswith("; a reply")
