"""What a heartbeat says of a site's OpenMRS reaches every place where an operator looks."""
import json

from harness.basics import iso, now, until
from harness.programs import http, json_lines
from test_reply_privacy import make_art_private
from test_terms import Agent


def test_each_finding_is_told_with_its_fix(gateway, centre):
    desk, _ = make_art_private(centre)
    operator, quick, agent = centre.quick.token("operator"), centre.quick, Agent(centre)

    def told(status=0, **fields):
        """Gives the one text that all four show, and the verdicts of `check`."""
        agent.beat(distribution="UgandaEMR", **fields)
        warnings = quick.site()["warnings"]
        shown = json.loads(quick.cli("tenant", "show", "clinic", "--json"))
        assert (shown["distribution"], quick.site()["distribution"]) == ("UgandaEMR",) * 2
        assert shown["warnings"][:-1] == warnings  # the last is of the mapping
        assert centre.api(operator, "sites")["rows"][0]["warnings"] == warnings
        checked = centre.cli("check", "--json", status=status)
        assert "1 with UgandaEMR" in checked and len(json_lines(checked)) > 5
        assert all(f"clinic: {each}" in checked for each in warnings)
        return " / ".join(warnings)

    assert told(returnDates="read", returnDatesFound=120) == ""
    off = told(returnDates="off", returnDatesFound=120)
    assert "(120) are not reminded" in off and "`return_date_concepts = auto`" in off
    [row] = centre.api(desk, "sites")["rows"]
    assert row["cause"] == "return_dates_off" and row["returnDatesFound"] is None
    assert "120" not in str(row["warnings"])
    assert "the centre's terms" in told(returnDates="awaiting_centre", returnDatesFound=120)

    assert "another time zone (3), and their texts are held" in told(status=1, timesInDoubt=3)
    assert centre.api(desk, "sites")["rows"][0]["cause"] == "times_in_doubt"
    until(lambda: 'clinicwire_site_times_in_doubt{tenant="clinic"} 3\n'
          in http(f"{centre.url}/metrics")[1])

    refusing = told(status=1, readProblem="GBV matches nothing", unmatchedExclusions=1,
                    readIntervalMs=1000, lastRead=iso(now()))
    assert "GBV matches nothing" in refusing and "may be texted" not in refusing
