"""One patient's visits within an hour get one text."""
from datetime import timedelta

import pytest

from harness.basics import ahead, until_equal
from harness.centre import event


@pytest.mark.slow
def test_one_text_names_the_first_time_and_then_the_time_that_remains(gateway, centre, hook):
    first = ahead(hours=5).replace(second=1)

    def visit(uuid, minutes, patient="p", **fields):
        start = first + timedelta(minutes=minutes)
        return event(uuid, start, patientUuid=patient, **fields)

    def clock(minutes):
        return f"{first + timedelta(hours=3, minutes=minutes):%H:%M}"

    def told():
        centre.settle()
        return [(each["kind"], each["text"].split(" at ")[1][:5]) for each in hook.messages()]

    centre.quick.cli("tenant", "pause", "clinic")
    centre.publish(visit("a", 0), visit("b", 0), visit("c", 15))
    until_equal(lambda: len(centre.appointments()), 3)
    centre.quick.cli("tenant", "resume", "clinic")
    assert told() == [("reminder", clock(0))]
    assert gateway.reply("2")["outcome"] == "several_that_day"

    for uuid in "ab":
        assert len(told()) == 1
        centre.publish(visit(uuid, 0), kind="CANCELLED")
        until_equal(lambda: centre.appointments()[uuid]["status"], "Cancelled")
    assert told()[1:] == [("changed", clock(15))]

    centre.publish(visit("sibling", 20, "q"), visit("lab", 30, locationName="Laboratory"),
                   visit("later", 76))
    hook.expect(5)
