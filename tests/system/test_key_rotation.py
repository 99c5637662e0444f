"""A new master key brings a new data key, and the rows are sealed again."""
import shutil
import signal

import pytest

from harness.basics import ahead, day, iso, now, until, until_equal
from harness.centre import PHONE, event
from harness.clinic import raise_alert
from harness.sealing import data_keys, seal, unseal
from test_restore import copied, dump, load, opted_out, restore

# What each table's sealed column is bound to, as SQL.
CONTEXTS = {
    "alert": "'clinical', id", "announcement": "'announcement', id", "appointment": "'facts', id",
    "attempt": "'content', message_id", "batch_part": "'part', batch_id",
    "discharge": "'clinical', id", "journal": "'journal', id", "opt_out": "'phone', 'opt_out'",
    "provider": "'settings', name", "rejected": "'body', id", "reply": "'reply', id",
    "note": "'note', id", "service": "'service', tenant_id", "tenant": "'credentials', id"}


def opened_by(centre, key):
    """Gives the table and the plain text, or None, of every sealed value in the database."""
    columns = centre.sql("SELECT table_name, column_name FROM information_schema.columns"
                         " WHERE table_schema = DATABASE() AND LEFT(column_name, 7) = 'sealed_'")
    return [(table, unseal(key, context, sealed)) for table, column in columns
            for context, sealed in centre.sql(
                f"SELECT CONCAT_WS(' ', {CONTEXTS[table]}), {column} FROM {table}"
                f" WHERE {column} IS NOT NULL")]


def reseal(centre):
    """Skips the ten seconds for which the scheduler listens for a role with the old key."""
    centre.sql("UPDATE resealing SET lacked_at = 0")
    until(lambda: "is done" in centre.quick.cli("key", "status"))


def test_the_old_keys_open_nothing_later_and_a_stop_survives_a_restore(gateway, centre, hook):
    quick, other = centre.quick, "+254700000002"
    quick.cli("tenant", "set", "clinic", "--clinical=paging,discharge", "--attending=0711000001",
              "--backup=0711000002")
    centre.publish(event("told", serviceName="Dental"), event("later", day(4)), b"not json")
    raise_alert(centre, "a")
    centre.publish({"encounterId": "e", "timestamp": iso(now())}, prefix="clinical",
                   kind="DISCHARGE")
    quick.expect("told", "sent", "scheduled")
    quick.expect("later", "scheduled", "scheduled")
    gateway.reply("STOP", other)
    quick.cli("call", "told", "--tenant=clinic", "--outcome=no_answer")
    quick.cli("announce", "--tenant=clinic", f"--on={day(4):%F}", "--text=Closed", "--yes")
    old_key, old_file = data_keys(centre)["sealing"], centre.key_file.read_text()
    # These are more than a batch, and share the first column of their key.
    for number in range(210):
        centre.sql("INSERT INTO batch_part VALUES ('b', %s, 'clinic', %s)", number,
                   seal(old_key, "part b", b"lines"))
    until_equal(lambda: {table for table, plain in opened_by(centre, old_key) if plain},
                set(CONTEXTS) - {"journal"})
    backup = dump(centre)

    centre.cli("key", "rotate")
    reseal(centre)
    assert gateway.reply("STOP")["outcome"] == "opted_out"
    copied(centre)
    centre.roles.stop()
    load(centre, dump(centre))
    [(purpose,)] = centre.sql("SELECT in_use FROM resealing")
    assert {plain for _, plain in opened_by(centre, old_key)} == {None}
    assert all(plain for _, plain in opened_by(centre, data_keys(centre)[purpose]))
    assert "Dental" in centre.cli("tenant", "show", "clinic")

    centre.key_file.write_text(old_file)
    restore(centre, backup)
    assert opted_out(centre) == {PHONE, other}


@pytest.mark.slow
def test_resealing_waits_for_a_machine_that_has_the_old_key_file(gateway, centre, hook):
    def lacked_at():
        return centre.sql("SELECT lacked_at FROM resealing")[0][0]

    centre.publish(*[event(f"visit-{n}", ahead(days=5), phoneNumber=f"+254700001{n:03}")
                     for n in range(450)])
    until_equal(lambda: centre.sql("SELECT count(*) FROM appointment"), [(450,)])
    centre.roles.stop()
    old_key = data_keys(centre)["sealing"]
    elsewhere = shutil.copy(centre.key_file, centre.folder / "elsewhere.key")
    centre.start("web", "inbound", "worker", port=centre.port, key_file=elsewhere)
    centre.start("scheduler")
    centre.cli("key", "rotate")
    rotated_at = lacked_at()
    until(lambda: lacked_at() > rotated_at + 12 * 10**6)
    assert "copy the key file" in centre.cli("key", "status")
    centre.publish(event("before", phoneNumber="+254700000002"))
    hook.expect(1)
    assert gateway.reply("STOP")["outcome"] == "opted_out"

    shutil.copy(centre.key_file, elsewhere)
    until(lambda: "is done" in centre.quick.cli("key", "status"))
    centre.publish(event("after", phoneNumber="+254700000003"))
    hook.expect(2)
    assert {plain for _, plain in opened_by(centre, old_key)} == {None}
    assert (len(centre.appointments()), opted_out(centre)) == (452, {PHONE})


@pytest.mark.slow
def test_a_role_that_missed_a_rotation_stores_nothing_and_stops(centre):
    centre.quick.add_tenant()
    elsewhere = shutil.copy(centre.key_file, centre.folder / "elsewhere.key")
    frozen = centre.start("inbound", key_file=elsewhere)
    centre.daemons.remove(frozen)
    centre.start("scheduler")
    frozen.process.send_signal(signal.SIGSTOP)
    try:
        centre.cli("key", "rotate")
        reseal(centre)
        centre.publish(event("a"))
    finally:
        frozen.process.send_signal(signal.SIGCONT)
    assert frozen.process.wait(60) == 1 and "wrong key" in frozen.log
    centre.start("inbound")
    until_equal(lambda: list(centre.quick.appointments()), ["a"])
