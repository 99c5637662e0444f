"""A site with no link at all."""
import sqlite3

import pytest

from harness.basics import ahead, free_port, until, until_equal
from harness.site import Site


@pytest.fixture
def island(centre):
    centre.go_public()
    # Its database lacks what discharges need, which must not stop an export.
    centre.add_tenant(clinical="sync,discharge")
    centre.start(port=centre.port)
    return Site(centre)


def export(site, name):
    site.cli("export", site.centre.folder / name)
    return site.centre.folder / name


def applied(centre):
    until(lambda: all(row["appliedAt"] for row in centre.rows("imports")))


@pytest.mark.slow
def test_lost_repeated_and_reordered_files_end_the_same(island, centre, hook):
    openmrs = island.openmrs
    for uuid in ("kept", "cancelled", "deleted"):
        openmrs.book(uuid, ahead(days=5))
    centre.cli("import", export(island, "first"))
    until_equal(island.at_centre, openmrs.live())

    openmrs.edit("kept", start_date_time=openmrs.wall(ahead(days=6)))
    late = export(island, "late")
    openmrs.edit("cancelled", status="Cancelled")
    openmrs.sql("DELETE FROM patient_appointment WHERE uuid = 'deleted'")
    export(island, "lost")
    openmrs.book("soon")
    island.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}")
    until(lambda: island.status()["running"])
    newest = export(island, "newest")

    assert "had been imported already" in centre.cli("import", newest, newest, late)
    applied(centre)
    assert island.at_centre() == openmrs.live()
    hook.expect(1)

    island.agent.stop()
    island.start()
    island.expect_agreement()
    centre.settle()
    assert len(hook.messages()) == 1 and centre.rows("rejected", "list") == []


@pytest.mark.slow
def test_an_export_has_what_the_broker_already_confirmed(island, centre):
    island.openmrs.book_many(900, ahead(days=5))
    island.start()
    island.expect_agreement()
    token = centre.token("courier", "--tenant", "clinic")
    upload = centre.api(token, "sync-batches", export(island, "file").read_bytes())
    assert (upload["events"], upload["new"]) == (900, True)
    applied(centre)
    island.expect_agreement()


def test_a_damaged_file_is_refused_and_a_mailed_one_is_not(island, centre):
    island.openmrs.book_many(3, ahead(days=5))
    path = export(island, "file")
    whole = path.read_text()
    lines = whole.splitlines(keepends=True)
    assert "visit-1" not in whole
    for damaged, reason in [
            (whole[:-30], "cut off"), ("".join(lines[:-1]), "cut off"), ("", "not a file from"),
            ("".join(lines[:1] + lines[2:]), "altered"),
            (whole.replace("CREATED", "VOIDED", 1), "altered"),
            (whole.replace("sync 1", "sync 2"), "upgrade the centre")]:
        path.write_text(damaged)
        assert reason in centre.refusal("import", path)
    centre.add_tenant("other", clinical="sync")
    centre.api(centre.token("other", "--tenant", "other"), "sync-batches", whole.encode(), 403)
    centre.api("wrong", "sync-batches", whole.encode() * 100, 413)
    assert centre.rows("imports") == []

    path.write_bytes(("\ufeff" + whole + "\n").replace("\n", "\r\n").encode())
    centre.cli("import", path)
    until_equal(island.at_centre, island.openmrs.live())


@pytest.mark.slow
def test_its_outbox_lets_go_of_what_is_long_past(island):
    island.openmrs.book("a")
    export(island, "file")
    island.openmrs.sql("DELETE FROM patient_appointment")
    export(island, "file")
    assert island.status()["backlog"] == 1
    state = sqlite3.connect(island.state_dir / "state.sqlite", isolation_level=None)
    state.execute("UPDATE outbox SET stale_at = stale_at - 31 * 86400e6")
    state.close()
    export(island, "file")
    assert island.status()["backlog"] == 0
