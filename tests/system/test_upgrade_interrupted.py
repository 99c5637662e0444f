"""`init` is killed between each two of its statements, and run again."""
import re
from collections import Counter

import pytest

from harness.basics import SANITIZED
from harness.estate import Estate
from harness.programs import run
from harness.servers import query
from harness.sql_trap import SqlTrap
from harness.whatsapp_history import WhatsAppHistory
from test_restore import dump, load

pytestmark = [pytest.mark.slow, pytest.mark.long]

# When it sorted the shards, and when it found that their queues were empty.
STAMPED_BY_INIT = ("sorted_at", "read_through", "advanced_at")


def tables(centre):
    """Each table's definition and rows. Every run of `init` adds to the audit, and notes the
    time in the columns of STAMPED_BY_INIT."""
    with centre.servers.sql(centre.name) as connection, connection.cursor() as cursor:
        def ask(statement):
            cursor.execute(statement)
            return cursor.fetchall()
        names = [name for (name,) in ask("SHOW TABLES")]
        definitions = {name: re.sub(r" AUTO_INCREMENT=\d+", "",
                                    ask(f"SHOW CREATE TABLE `{name}`")[0][1]) for name in names}
        rows = {name: Counter(ask(f"SELECT * FROM `{name}`")) for name in names if name != "audit"}
        columns = [f"{name} > 0" if name in STAMPED_BY_INIT else name
                   for name, *_ in ask("SHOW COLUMNS FROM inbound_progress")]
        rows["inbound_progress"] = Counter(ask(f"SELECT {','.join(columns)} FROM inbound_progress"))
    return definitions, rows


def expect_init_to_survive_kills(centre, trap, reset, outcome):
    """Killed between any two statements and run again, `init` has the outcome of a whole run."""
    url = f"mariadb://admin:{centre.servers.password}@127.0.0.1:{trap.port}/{centre.name}"
    trapped = centre.command("init", "--database-url", url)
    reset()
    run(trapped, env=centre.env)
    whole, statements = outcome(centre), trap.statements
    assert any("schema_version" in statement for statement in statements)
    for count in range(1, len(statements)):
        reset()
        trap.arm(count)
        init = centre.launch(trapped, "init", centre.env)
        assert trap.sprung.wait(60), init.log
        init.kill()
        print(f"killed after statement {count}: {' '.join(trap.statements[-1].split())[:80]!a}")
        centre.cli("init")
        assert outcome(centre) == whole, f"after statement {count}"


@pytest.fixture
def trap(servers, closing):
    return closing(SqlTrap(servers.port("mariadb")))


def test_a_first_init_can_be_killed_between_any_two_statements(blank_centre, trap):
    def reset():
        query(blank_centre.servers.sql(), f"DROP DATABASE IF EXISTS {blank_centre.name}")
        blank_centre.key_file.unlink(missing_ok=True)

    def outcome(centre):
        """Rows are only counted, since a new centre's id and keys are random."""
        definitions, rows = tables(centre)
        return definitions, {name: found.total() for name, found in rows.items()}

    expect_init_to_survive_kills(blank_centre, trap, reset, outcome)


def expect_upgrade_to_survive_kills(centre, trap):
    backup = dump(centre)
    centre.build = SANITIZED
    expect_init_to_survive_kills(centre, trap, lambda: load(centre, backup), tables)

    # An upgraded database and a new one must not differ.
    upgraded, _ = tables(centre)
    query(centre.servers.sql(), f"DROP DATABASE {centre.name}")
    centre.cli("init")
    assert tables(centre)[0] == upgraded


def test_an_upgrade_from_0_1_can_be_killed_between_any_two_statements(blank_centre, hook, closing,
                                                                      trap):
    Estate(1, blank_centre, hook, closing).fill()
    expect_upgrade_to_survive_kills(blank_centre, trap)


@pytest.mark.repeats("Meta failed to send one, which then went by SMS.")
def test_an_upgrade_from_0_2_can_be_killed_between_any_two_statements(blank_centre, hook, closing,
                                                                      trap):
    WhatsAppHistory(blank_centre, hook, closing).fill()
    expect_upgrade_to_survive_kills(blank_centre, trap)
