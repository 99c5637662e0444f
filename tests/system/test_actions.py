"""What every action has from its one definition: what you confirm is what happens."""
import json
import os
import pty
import subprocess
from collections import Counter
from datetime import timedelta
from zoneinfo import ZoneInfo

import jsonschema
import pytest

from harness.basics import ahead, day, now, parse_time, until, until_equal
from harness.centre import event
from harness.programs import ENVIRONMENT, http

MOVED, CANCELLED = range(0, 6), range(6, 12)


def date(offset):
    return day(offset).date().isoformat()


def visits(numbers, start):
    return [event(f"v{number}", start, phoneNumber=f"07000001{number:02}") for number in numbers]


def hold_six_moved_visits(centre, hook, *settings):
    """Gives the hold's id. The clinic has reminded 12 patients."""
    centre.publish(*visits(range(12), ahead(hours=20)))
    hook.expect(12)
    centre.quick.cli("tenant", "set", "clinic", "--mass-change-visits=6", *settings)
    centre.publish(*visits(MOVED, ahead(days=5)), kind="UPDATED")
    until(lambda: count_of(centre, "changed") == 6)
    return centre.expect_hold("mass_change")["id"]


def count_of(centre, kind):
    return centre.sql("SELECT count(*) FROM message WHERE kind = %s", kind)[0][0]


def cancel_six_others(centre):
    centre.publish(*[{**visit, "startDateTime": None} for visit in visits(CANCELLED, None)],
                   kind="CANCELLED")
    until(lambda: count_of(centre, "cancelled") == 6)


def kinds(hook):
    return Counter(message["kind"] for message in hook.messages())


def test_a_release_is_refused_if_more_visits_have_changed_since_its_preview(gateway, centre, hook):
    token = centre.quick.token("operator")
    hold = {"id": hold_six_moved_visits(centre, hook)}
    first = centre.api(token, "holds/release", {**hold, "dryRun": True})
    assert (first["visits"], first["toSend"]) == (6, 6)
    cancel_six_others(centre)
    stale = {**hold, "confirmation": first["confirmation"]}
    assert "nothing was done" in centre.api(token, "holds/release", stale, 409)["error"]
    assert centre.sql("SELECT count(*) FROM appointment WHERE changed_at IS NOT NULL") == [(12,)]
    assert "holds release" not in centre.quick.cli("audit")

    second = centre.api(token, "holds/release", {**hold, "dryRun": True})
    assert {row["kind"]: row["messages"] for row in second["kinds"]} == {
        "changed": 6, "cancelled": 6}
    agreed = {**hold, "confirmation": second["confirmation"]}
    assert centre.api(token, "holds/release", agreed)["stillHeld"] == 0
    hook.expect(24)
    assert kinds(hook) == {"reminder": 12, "changed": 6, "cancelled": 6}
    centre.api(token, "holds/release", agreed, 404)


def test_a_command_asks_again_if_its_preview_has_changed(running, hook):
    hold = hold_six_moved_visits(running, hook)
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(running.command("holds", "release", hold), env=ENVIRONMENT, text=True,
                          stdin=terminal, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as command:
        def up_to_question():
            said = ""
            while not said.endswith("Release it? [no]: "):
                said += command.stdout.read(1) or pytest.fail(f"it did not ask: {said}")
            return said
        try:
            assert "The changes to 6 visits" in up_to_question()
            cancel_six_others(running)
            os.write(keyboard, b"yes\n")
            again = up_to_question()
            assert "That has changed" in again and "The changes to 12 visits" in again
            os.write(keyboard, b"no\n")
            assert "nothing was changed" in command.stdout.read()
        finally:
            os.close(keyboard)
            os.close(terminal)
    assert (command.returncode, list(running.holds())) == (1, ["mass_change"])
    assert kinds(hook) == {"reminder": 12}


@pytest.mark.slow
def test_the_dashboard_asks_again_if_a_hold_has_grown(gateway, centre, hook, browser):
    hold_six_moved_visits(centre, hook)
    browser.open(centre.url, centre.quick.token("operator"), "overview")
    browser.use("Release")
    browser.expect("Messages that will go: 6.")
    cancel_six_others(centre)
    browser.agree("Release")
    browser.expect("This has changed since you were asked")
    browser.expect("Messages that will go: 12.")
    assert kinds(hook) == {"reminder": 12}
    browser.agree("Release")
    hook.expect(24)


def test_a_release_counts_the_messages_that_a_worker_has_yet_to_hold(running, hook):
    hold = hold_six_moved_visits(running, hook)
    running.roles.stop()
    running.sql("UPDATE message SET state = 'queued' WHERE kind = 'changed' LIMIT 3")
    assert "changed: 6," in running.cli("holds", "release", hold, "--dry-run")


@pytest.mark.parametrize("wait", ["notice_delay", "quiet"])
@pytest.mark.slow
def test_a_release_shows_what_will_go_later_and_when(gateway, centre, hook, wait):
    begins = now().astimezone(ZoneInfo("Africa/Nairobi")) - timedelta(hours=1)
    ends = (begins + timedelta(hours=3)).replace(second=0, microsecond=0)
    setting = f"--quiet={begins:%H:%M}-{ends:%H:%M}" if wait == "quiet" else "--notice-delay=10m"
    hold = hold_six_moved_visits(centre, hook, setting)
    said = centre.cli("holds", "release", hold, "--dry-run")
    assert "6 messages will be sent" in said and "changed: 6, from " in said
    token = centre.quick.token("operator")
    shown = centre.api(token, "holds/release", {"id": hold, "dryRun": True})
    [row] = shown["kinds"]
    due = min(parse_time(each["dueAt"]) for each in centre.messages() if each["kind"] == "changed")
    assert (row["kind"], row["messages"], parse_time(row["firstAt"])) == ("changed", 6, due)
    assert due == ends if wait == "quiet" else due > ahead(minutes=5)
    centre.quick.cli("tenant", "set", "clinic", "--quiet=none", "--notice-delay=0s")
    centre.api(token, "holds/release", {"id": hold, "confirmation": shown["confirmation"]}, 409)


@pytest.mark.repeats("one operator means to resend what may have arrived")
def test_two_who_confirm_one_resend_send_it_once(gateway, centre, hook):
    hook.answer = lambda request: 504
    centre.publish(event("a"))
    centre.expect("a", "unknown no_answer", "scheduled")
    message = centre.messages("a")[0]["id"]
    assert "without --unknown-too" in centre.refusal("messages", "resend", message, "--yes")
    token = centre.quick.token("operator")
    body = {"id": message, "unknownToo": True}
    shown = centre.api(token, "unreached/resend", {**body, "dryRun": True})
    assert (shown["unknown"], len(hook.requests)) == (1, 1)
    agreed = {**body, "confirmation": shown["confirmation"]}
    assert centre.api(token, "unreached/resend", agreed)["resent"] == 1
    hook.expect(2)
    centre.expect("a", "unknown no_answer", "scheduled")
    centre.api(token, "unreached/resend", agreed, 409)
    afresh = centre.api(token, "unreached/resend", {**body, "dryRun": True})
    assert afresh["lastAttemptAt"] == centre.messages("a")[0]["attemptedAt"]
    assert centre.states("a")[0] == "unknown no_answer"


def test_the_command_and_the_route_agree_on_a_dated_pause(gateway, centre):
    token = centre.quick.token("operator")
    centre.cli("tenant", "pause", "clinic", "--to", date(1))
    centre.cli("tenant", "pause", "clinic", "--from", date(9), "--to", date(9))
    [site] = centre.api(token, "sites")["rows"]
    assert site["paused"] and parse_time(site["closedUntil"]) > ahead(days=1)
    shown = centre.api(token, "sites/pause?tenant=clinic", {"paused": False, "dryRun": True})
    assert shown["closedUntil"] == site["closedUntil"]
    centre.api(token, "sites/pause?tenant=clinic", {"paused": False})
    assert (centre.site()["paused"], centre.site()["closedUntil"]) == (False, None)
    assert centre.api(token, "me?tenant=clinic")["closedDays"] == [f"{date(9)}..{date(9)}"]
    assert centre.rows("audit")[0]["action"] == "tenant resume"


@pytest.mark.slow
def test_resuming_a_closed_clinic_asks_first_though_its_row_is_stale(gateway, centre, browser):
    centre.quick.cli("tenant", "pause", "clinic")
    browser.open(centre.url, centre.quick.token("operator"), "sites")
    browser.expect("paused")
    centre.quick.cli("tenant", "pause", "clinic", "--to", date(1))
    browser.use("Resume")
    browser.expect("Resuming opens it now")
    assert centre.quick.site()["closedUntil"]
    browser.agree("Resume")
    browser.expect("is resumed")
    assert not centre.quick.site()["paused"] and "Undo" not in browser.text


def test_a_confirmation_is_good_only_for_the_request_that_it_was_given_for(gateway, centre):
    token = centre.quick.token("operator")
    for path, body, more in [("announcements", {"on": date(1), "text": "Hi"}, {"closeDay": True}),
                             ("people", {"name": "Desk", "tenants": "clinic"}, {"role": "lead"})]:
        route = f"{path}?tenant=clinic"
        agreed = {**body, "confirmation": centre.api(
            token, route, {**body, "dryRun": True})["confirmation"]}
        centre.api(token, route, {**agreed, **more}, 409)
        centre.api(token, route, agreed)
    assert centre.api(token, "me?tenant=clinic")["closedDays"] == []
    assert [row["role"] for row in centre.quick.rows("people", "list")] == ["desk"]


def test_a_limit_counts_only_the_messages_that_may_be_resent(running, hook):
    hook.answer = lambda request: 504
    running.publish(event("first", ahead(hours=4)))
    running.expect("first", "unknown no_answer", "scheduled")
    hook.answer = lambda request: 400
    running.publish(event("second", phoneNumber="0700000002"))
    running.expect("second", "failed refused", "scheduled")
    hook.answer = lambda request: 200
    said = running.cli("messages", "resend", "--limit=1", "--yes")
    assert "1 will be sent again" in said and "1 unknown ones may have arrived" in said
    running.expect("second", "sent", "scheduled")


def test_a_dry_run_changes_nothing_and_answers_as_openapi_says(gateway, centre, hook):
    hook.answer = lambda request: 400
    centre.publish(event("a", patientIdentifier="MRN-1"), b"not json")
    centre.expect("a", "failed refused", "scheduled")
    rejected = until(lambda: centre.quick.rows("rejected", "list"))[0]["id"]
    token = centre.quick.token("operator")
    spec = json.loads(http(f"{centre.url}/openapi.json")[1])

    def stored():
        return [centre.sql(f"SELECT * FROM {table}") for table in
                ("audit", "tenant", "announcement", "staff_member", "rejected", "opt_out")]
    before = stored()
    for path, body in [("announcements", {"on": date(1), "text": "Shut", "closeDay": True,
                                          "textIn": {"sw": "Imefungwa"}}),
                       ("people", {"name": "Desk", "role": "desk", "tenants": "clinic"}),
                       ("sites/pause", {"paused": True}),
                       ("unreached/resend", {"ids": [centre.messages("a")[0]["id"]]}),
                       ("rejected/discard", {"id": rejected}),
                       ("rejected/replay", {"id": rejected})]:
        post = spec["paths"][f"/{path}"]["post"]
        request = post["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.validate({**body, "dryRun": True}, {**request, "additionalProperties": False})
        answer = centre.api(token, f"{path}?tenant=clinic", {**body, "dryRun": True})
        schema = post["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(answer, {**schema, "additionalProperties": False,
                                     "components": spec["components"]})
    for path, body in [("opt-outs", {"phone": "0700000001", "dryRun": True}),
                       ("sites/pause", {"dry_run": True}), ("sites/pause", {"confirmation": ""})]:
        centre.api(token, f"{path}?tenant=clinic", body, 400)
    assert not centre.api(token, "sites/pause?tenant=clinic", {"paused": False})["changed"]
    assert "not found" in centre.refusal("rejected", "replay", "999")
    closing = ["announce", "--tenant=clinic", "--on", date(1), "--text=Shut", "--close-day"]
    assert "the whole clinic" in centre.cli(*closing, "--dry-run")
    assert "leave out --service" in centre.refusal(*closing, "--service=Eye", "--yes", status=2)
    for words in (["forget", "--tenant=clinic", "--patient=MRN-1"], ["tenant", "remove", "clinic"],
                  ["messages", "resend"], ["rejected", "replay"]):
        assert centre.quick.cli(*words, "--dry-run")
    assert stored() == before
    assert centre.states("a")[0] == "failed refused"


def test_a_request_cannot_give_what_only_a_command_may(gateway, centre):
    token = centre.quick.token("operator")
    centre.quick.add_tenant("other")
    for body in ({"id": "other"}, {"all": True}, {"to": date(3)}):
        assert "may have only" in centre.api(token, "sites/pause?tenant=clinic", body, 400)["error"]
    assert [row["paused"] for row in centre.quick.rows("status")] == [False, False]


def test_a_file_is_read_once_for_the_preview_and_the_change(centre):
    for tenant in ("a", "b"):
        centre.quick.add_tenant(tenant)
    centre.cli("tenant", "set", "--all", "--yes", "--templates-file=/dev/stdin",
               input="[en]\nreminder = Come on {date}.\n")
    until_equal(lambda: centre.sql(
        "SELECT count(*) FROM tenant WHERE settings LIKE '%%Come on%%'"), [(2,)])
