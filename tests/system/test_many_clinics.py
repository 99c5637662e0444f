"""Many tenants at once: groups, and spreadsheets."""
from datetime import timedelta

from harness.basics import SANITIZED, ahead, iso, until_equal
from harness.centre import event
from harness.programs import run


def column(centre, name, *words):
    return {row["tenantId"]: row[name] for row in centre.quick.rows(*words)}


def test_a_group_is_changed_whole_or_not_at_all(centre):
    centre.quick.add_tenant("a", groups="Kisumu, partner", attending="0700000001",
                            backup="0700000002")
    centre.quick.add_tenant("b", groups="kisumu")
    centre.quick.add_tenant("c", groups="coast")
    start = ahead(days=9)
    centre.quick.start("inbound")
    for tenant in "bc":
        centre.publish(event(tenant, start), tenant=tenant)
    until_equal(lambda: len(centre.quick.messages()), 4)

    change = ["tenant", "set", "--group", "KISUMU", "--remind", "1w"]
    assert "2 to change" in centre.cli(*change, "--dry-run")
    assert "--yes" in centre.refusal(*change, status=2)
    assert "because of b" in centre.refusal(*change, "--clinical", "paging", "--yes", status=2)
    assert "group kisumo" in centre.refusal(*change, "--group", "kisumo", "--yes")
    assert "only one" in centre.refusal(*change, "c", "--yes", status=2)
    assert "tenant set" not in centre.quick.cli("audit")
    centre.cli(*change, "--yes")
    assert column(centre, "dueAt", "messages", "--state", "scheduled") == {
        "b": iso(start - timedelta(days=7)), "c": iso(start - timedelta(hours=1))}

    centre.quick.cli("tenant", "pause", "--all", "--yes")
    centre.quick.cli("tenant", "resume", "--group", "coast", "--group", "partner", "--yes")
    assert column(centre, "paused", "status", "--group", "kisumu") == {"a": False, "b": True}
    assert set(column(centre, "state", "report", "--group", "coast")) == {"c"}
    holiday = ["tenant", "pause", "--all", "--yes", "--from=2099-12-25", "--to=2099-12-25"]
    assert "3 to change" in centre.quick.cli(*holiday)
    assert "0 to change" in centre.quick.cli(*holiday)
    assert "quiet hours" in centre.quick.cli("tenant", "set", "c", "--remind-at=22:00", "--quiet=")


def test_a_flag_given_twice_is_refused_by_both_programs():
    for program, flag in ("clinicwire", "--tenant"), ("clinicwire-agent", "--state-dir"):
        said = run([SANITIZED / program, "status", flag, "a", flag, "b"], status=2).stderr
        assert f"{flag} was given twice" in said
