"""Several visits for which one text does: a series, and two records of one person."""
import pytest

from harness.basics import ahead, day, until, until_equal
from harness.centre import event
from harness.gateway import code_in

WEEKS = range(12)


def texts(hook):
    return [(each["appointmentUuid"], each["kind"]) for each in hook.messages()]


def settled(centre, kind, count):
    until_equal(lambda: centre.sql("SELECT count(*) FROM message WHERE kind = %s"
                                   " AND state IN ('sent', 'skipped')", kind), [(count,)])


@pytest.mark.slow
def test_one_text_confirms_moves_or_cancels_a_series(centre, hook):
    centre.quick.add_tenant(confirm_bookings="yes", remind="1h")

    def weekly(weeks, hours=0, **fields):
        return [event(f"week-{week}", day(2 + 7 * week, 9 + hours),
                      patientUuid="amina", **fields) for week in reversed(weeks)]

    def tell(count, notice, visits, kind):
        """The worker starts once the whole edit is stored, as notice_delay would have it."""
        centre.publish(*visits, kind=kind)
        until_equal(lambda: centre.sql("SELECT count(*) FROM message WHERE kind = %s", notice),
                    [(count,)])
        worker = centre.start("worker", retry_wait="1s")
        settled(centre, notice, count)
        worker.stop()

    centre.start("inbound", "scheduler")
    hook.answer = lambda request: 429 if len(hook.requests) == 1 else 200
    tell(12, "confirmation", weekly(WEEKS), "CREATED")
    tell(12, "changed", weekly(WEEKS, hours=2), "UPDATED")
    tell(11, "cancelled", weekly([week for week in WEEKS if week != 2], hours=2), "CANCELLED")

    last = f"{day(79):%A}, {day(79).day} {day(79):%B}"
    refused, *sent = [(each["appointmentUuid"], each["text"].rpartition(". ")[2])
                      for each in hook.messages()]
    assert [refused, *sent[:2]] == [("week-0", f"11 more follow at {time}, the last on {last}.")
                                    for time in ("09:00", "09:00", "11:00")]
    # The visit that is still on divides the series, and two visits get a text each.
    assert dict(sent[2:])["week-3"] == f"So are the 8 after it, up to {last}."
    assert [uuid for uuid, _ in sent[2:] if uuid != "week-3"] == ["week-0", "week-1"]


def test_a_spare_record_repeats_nothing_and_its_cancellation_goes_to_staff(gateway, centre, hook):
    start = ahead(hours=5)

    def record(uuid, name="Amina Hassan"):
        return event(uuid, start, patientUuid=f"of-{uuid}", patientName=name)

    def to_call():
        return {row["appointmentUuid"]: row["reason"] for row in centre.api(desk, "calls")["rows"]}

    desk = centre.quick.token("desk", "--tenant=clinic")
    centre.publish(record("spare"))
    centre.expect("spare", "sent", "scheduled")
    centre.publish(record("real", "AMINA  Hassan"), record("child", "Baraka Hassan"))
    centre.expect("real", "skipped combined", "scheduled")
    centre.expect("child", "sent", "scheduled")
    answer = gateway.reply(f"2 {code_in(hook.messages('spare')[0])}")
    assert answer["outcome"] == "several_that_day"

    centre.publish(record("spare"), kind="CANCELLED")
    until_equal(to_call, {"spare": "likely_duplicate"})
    assert texts(hook) == [("spare", "reminder"), ("child", "reminder")]

    centre.publish(record("real"), kind="CANCELLED")
    until(lambda: "skipped combined" in centre.quick.states("spare"))
    assert texts(hook)[2:] == [("real", "cancelled")]
    assert to_call() == {}


@pytest.mark.slow
def test_a_series_that_may_not_have_been_told_is_listed_and_spares_a_duplicate(centre, hook):
    def visit(week, record="spare"):
        return event(f"{record}-{week}", day(2 + 7 * week), patientUuid=record, patientName="Amina")

    def to_call():
        return {row["appointmentUuid"]: row["reason"] for row in centre.api(desk, "calls")["rows"]}

    centre.go_public()
    centre.quick.add_tenant(remind="1h")
    desk = centre.quick.token("desk", "--tenant=clinic")
    centre.start("inbound", "scheduler", "web", port=centre.port)
    centre.publish(*map(visit, range(4)), visit(3, "real"))
    until_equal(lambda: len(centre.quick.appointments()), 5)
    for week in range(4):
        centre.api(desk, "calls", {"appointmentUuid": f"spare-{week}", "outcome": "told"})
    centre.publish(*map(visit, range(4)), kind="CANCELLED")
    until_equal(lambda: len(to_call()), 4)
    hook.answer = lambda request: 504
    centre.start("worker")
    until_equal(to_call, {**{f"spare-{week}": "no_answer" for week in range(3)},
                          "spare-3": "likely_duplicate"})
    assert "the 2 after it" in hook.expect(1)[0]["text"]


def test_a_death_on_one_record_stops_its_duplicates_text(running, hook):
    def record(uuid, start):
        return event(uuid, start, patientUuid=uuid, patientName="Amina")

    running.publish(record("dead", day(3)))
    running.expect("dead", "scheduled", "scheduled")
    running.quick.cli("call", "dead", "--tenant=clinic", "--outcome=died")
    soon = ahead(hours=5)
    running.publish(record("dead", soon), record("spare", soon), kind="UPDATED")
    running.expect("spare", "skipped likely_duplicate", "scheduled")
