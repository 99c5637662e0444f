"""Many tenants at once: groups, and spreadsheets."""
import csv
import io
from datetime import timedelta

import pytest

from harness.basics import SANITIZED, ahead, iso, until_equal
from harness.centre import event
from harness.peers import HttpPeer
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


def save_as_excel(path, rows, encoding="utf-8-sig"):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    return ["tenant", "apply", path, "--agent-configs", path.parent]


@pytest.mark.slow
def test_forty_clinics_come_from_a_sheet_change_vendor_and_are_exported(centre, hook, closing):
    vendor = closing(HttpPeer())
    centre.add_provider("vendor", "webhook", url=vendor.url)
    texts = "[en]\nreminder = {site}: \"karibu\"; it's on {date}[, at {time}]"
    header = ["Name", "ID", "Time zone", "Region", "Provider", "Groups", "Quiet", "Templates",
              "Require consent", "Findings contact"]
    centre.cli(*save_as_excel(centre.folder / "clinics.csv", [["Our clinics"], [], header] + [
        [f"=Clinique; n°{n}", f"site-{n}", "Africa/Nairobi", "KE", "hook", "lake,partner", "none",
         texts, "FALSE", f"+2547000001{n:02}"] for n in range(40)]))
    centre.add_tenant("outsider")

    centre.cli("tenant", "set", "--group", "partner", "--provider", "vendor", "--yes")
    assert column(centre, "providers", "tenant", "list") == {
        "outsider": ["hook"], **{f"site-{n}": ["vendor"] for n in range(40)}}
    centre.start()
    centre.publish(event("a"), tenant="site-39")
    assert vendor.expect(1)[0]["text"].startswith("=Clinique; n°39: \"karibu\"; it's on ")
    assert hook.requests == []

    exported = centre.cli("tenant", "export", "--csv")
    rows = list(csv.reader(io.StringIO(exported.removeprefix("\ufeff"))))
    assert len(rows) == 42 and not any(cell[:1] in ("=", "+") for row in rows for cell in row)
    unchanged = "0 to add, 0 to change, 41 unchanged"
    assert unchanged in centre.cli(*save_as_excel(centre.folder / "saved.csv", rows))
    for text in exported, centre.cli("tenant", "export"):
        assert unchanged in centre.cli("tenant", "apply", "-", input=text)

    centre.cli("tenant", "set", "--all", "--templates=", "--name=x", "--provider=hook", "--yes")
    assert "41 to change" in centre.cli("tenant", "apply", "-", input=exported)
    assert centre.cli("tenant", "export", "--csv") == exported


def test_a_sheets_mistakes_have_their_row_and_column_and_nothing_changes(centre):
    path = centre.folder / "clinics.csv"
    rows = [["id", "timezone", "region", "provider", "name"], ["good", "UTC", "KE", "hook", "Café"],
            [], ["a", "UTC+3", "KE", "nobody"], ["Good", "UTC", "KE", "hook"], ["b", "UTC"]]
    mistakes = centre.refusal(*save_as_excel(path, rows)).splitlines()[1:]
    for said, (place, word) in zip(mistakes, [
            ("row 4, column B", "UTC+3"), ("row 4, column D", "nobody"),
            ("row 5, column A", "twice"), ("row 6, column A", "region")], strict=True):
        assert place in said and word in said
    for encoding in "cp1252", "utf-16":
        assert "CSV UTF-8" in centre.refusal(*save_as_excel(path, rows[:2], encoding))
    assert centre.rows("tenant", "list") == []
