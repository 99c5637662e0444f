"""Return dates come under a form's name, and must not get round a private or silent programme."""
from harness.basics import day, until, until_equal
from test_reply_privacy import make_art_private, store, visit

WAITS, GOES = "skipped unmapped_service", "scheduled"


def return_date(patient, form):
    return visit(patient, form, start=day(9, 0), appointmentKind="ReturnDate", allDay=True)


def expect(centre, *states):
    until_equal(lambda: [centre.quick.states(f"visit-{patient + 1}")[0]
                         for patient in range(len(states))], list(states))


def test_return_dates_wait_until_each_guarded_programme_has_its_form(gateway, centre):
    def shown_to_desk():
        rows = centre.api(desk, f"appointments?from={day(9):%F}")["rows"]
        return sorted(row["appointmentUuid"] for row in rows)

    def map_services(mappings, *more):
        centre.cli("tenant", "set", "clinic", f"--programmes=ART = art, {mappings}", *more)

    desk, _ = make_art_private(centre)
    store(centre, visit(1, "ART"), visit(2, "OPD"), return_date(3, "ART Card"),
          return_date(4, "ANC Card"))
    expect(centre, GOES, GOES, WAITS, WAITS)
    assert shown_to_desk() == ["visit-2"]
    until(lambda: '"ART Card" of clinic gets no messages until it is mapped, because its return '
          "dates may be those of the programme art" in centre.quick.cli("status"))

    map_services("ANC Card = default")
    expect(centre, GOES, GOES, WAITS, GOES)
    map_services("ART Card = art")
    expect(centre, GOES, GOES, GOES, GOES)
    assert shown_to_desk() == ["visit-2", "visit-4"]
    assert "gets no messages" not in centre.quick.cli("status")

    # A clinic that books nothing of a programme may still have its form.
    centre.quick.cli("programme", "add", "silent", "--remind=none")
    map_services("ART Card = art, GBV = silent", "--absent-services=GBV")
    expect(centre, GOES, GOES, GOES, WAITS)

    # A service that was only booked until now waits once it comes as a return date too.
    store(centre, return_date(5, "OPD"))
    expect(centre, GOES, WAITS, GOES, WAITS, WAITS)


def test_a_form_can_be_mapped_before_its_return_dates_are_read(gateway, centre):
    make_art_private(centre)
    store(centre, visit(1, "ART"), visit(2, "OPD"))
    said = centre.cli("tenant", "set", "clinic", "--programmes=ART = art, ART Card = art")
    assert "a form whose return dates are not read yet" in said
    centre.cli("tenant", "set", "clinic", "--absent-services=ART Card")
    expect(centre, GOES, GOES)
    store(centre, return_date(3, "ANC Card"))
    expect(centre, GOES, GOES, WAITS)
    store(centre, return_date(4, "ART Card"))
    expect(centre, GOES, GOES, GOES, GOES)
    assert "Programme: art (private)" in centre.cli("why", "visit-4", "--tenant=clinic")
