"""From release 1 to this one, with everything whole and nothing sent twice.

To cover something more, leave it behind in a step of `Estate.fill`, add its listing to LISTINGS,
and say in `Estate.expect_caught_up` what becomes of it. A new migration needs no change here.
"""
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing as closed
from itertools import groupby
from operator import itemgetter

import pytest

from harness.basics import SANITIZED, ahead, day, free_port, until, until_equal
from harness.centre import event
from harness.gateway import Gateway, RestApi
from harness.peers import Link
from harness.programs import run
from harness.release import PROGRAMS, release, version
from harness.servers import query
from harness.site import Site
from harness.sql_trap import SqlTrap

pytestmark = pytest.mark.slow

TENANTS = ["clinic", "island", "plugin"]
LISTINGS = [
    "tenant list", "provider list", "messages", "optout list", "replies --all", "alerts --all",
    "token list", "imports", "rejected list", "audit",
    *[f"tenant show {tenant}" for tenant in TENANTS],
    *[f"appointments --tenant {tenant}" for tenant in TENANTS],
]
ATTENDING, BACKUP = "+254711000001", "+254711000002"


@pytest.fixture(scope="session")
def old():
    return release(1)


def with_ties_settled(rows):
    """Release 1 lists appointments that start together in no particular order."""
    if not all("lastEvent" in row for row in rows):
        return rows
    return [row for _, together in groupby(rows, itemgetter("startDateTime"))
            for row in sorted(together, key=itemgetter("appointmentUuid"))]


class Estate:
    """A centre and its tenants: one with an agent, one with no link, and one with a plugin."""

    def __init__(self, centre, hook, closing):
        self.centre = centre
        self.hook = hook
        self.phones = {}
        self.reminded = []
        self.results = []
        centre.go_public()
        # So that only the job which release 1 queued can bring its message.
        centre.env = {"CLINICWIRE_REQUEUE_AFTER": "1h", "CLINICWIRE_PAGING_TIMEOUT": "20m"}
        centre.cli("init")
        centre.add_provider("hook", "webhook", url=hook.url, secret=Gateway.SECRET, replies="yes")
        centre.add_tenant(clinical="paging", attending=ATTENDING, backup=BACKUP)
        centre.add_tenant("island", clinical="sync")
        centre.add_tenant("plugin", timezone="Asia/Kathmandu", remind="2d,2h")
        self.gateway = Gateway(centre)
        self.site, self.island = Site(centre), Site(centre, "island")
        self.site.build = self.island.build = centre.build
        self.site.settings.update(closing(RestApi(self.site.openmrs)).settings)
        port = centre.servers.port("external")
        self.link = closing(Link(port))
        config = self.site.config
        config.write_text(config.read_text().replace(f":{port}/", f":{self.link.port}/"))

    def phone(self, uuid):
        """Each appointment is another patient's, so that a number tells whose message it is."""
        return self.phones.setdefault(uuid, f"+254700000{len(self.phones) + 1:03}")

    def book(self, uuid, start=None, site=None):
        openmrs = (site or self.site).openmrs
        openmrs.book(uuid, start, openmrs.patient(self.phone(uuid)))

    def book_due(self, uuid, site=None):
        """One whose reminder must go, once, before the test ends."""
        self.book(uuid, site=site)
        self.reminded.append(uuid)

    def publish_due(self, uuid):
        self.centre.publish(event(uuid, phoneNumber=self.phone(uuid)), tenant="plugin")
        self.reminded.append(uuid)

    def observe(self, value):
        """A critical result, which must be paged, once, before the test ends."""
        self.site.openmrs.observe(value)
        self.results.append(value)

    def export(self, name):
        self.island.cli("export", self.centre.folder / name)
        return self.centre.folder / name

    def start(self, *roles):
        self.roles = self.centre.start(*roles, port=self.centre.port)

    def alerts(self):
        """By the result's value."""
        return {float(row["result"].split()[-2]): row
                for row in self.centre.rows("alerts", "--all")}

    def fill(self):
        """Leaves something at every hop, and everything stopped."""
        self.fill_the_past()
        self.fill_the_internal_broker()
        self.fill_the_external_broker()
        self.fill_the_sites()

    def fill_the_past(self):
        centre = self.centre
        self.tokens = {name: centre.token(name, "--tenant", "clinic") for name in ("desk", "gone")}
        centre.cli("token", "revoke", "gone")
        centre.cli("optout", "add", "--tenant", "clinic", "--phone", self.phone("opted-out"))
        for uuid in ("sent", "stopped", "cancels-first", "cancels-second"):
            self.book_due(uuid)
        for uuid in ("waiting", "called-off"):
            self.book(uuid, ahead(days=3))
        self.book_due("imported", self.island)
        self.applied_file = self.export("applied.sync")
        self.start()
        self.site.start()
        centre.cli("import", self.applied_file)
        centre.publish(b"not an event", tenant="plugin")
        self.publish_due("plugin-sent")
        until(lambda: "dependency.up name=openmrs for=clinical" in self.site.agent.log)
        self.observe(7.1)
        self.observe(7.2)
        self.hook.expect(len(self.reminded) + len(self.results))
        centre.settle()
        self.gateway.receipt(self.hook.messages("sent")[0], "delivered")
        assert self.gateway.reply("STOP", self.phone("stopped"))["outcome"] == "opted_out"
        centre.cli("alerts", "ack", self.alerts()[self.results[0]]["alertId"])
        until(lambda: centre.rows("rejected", "list"))
        self.site.expect_agreement()
        self.roles.stop()

    def fill_the_internal_broker(self):
        self.start("inbound", "scheduler")
        self.book_due("job")
        until_equal(lambda: self.centre.depth("internal", "notification.queue"), 1)
        until(lambda: self.centre.depth("internal", "alerts.paging.queue"))
        self.roles.stop()
        self.book_due("half-imported", self.island)
        self.centre.cli("import", self.export("half-imported.sync"))

    def fill_the_external_broker(self):
        self.book_due("event")
        until_equal(lambda: self.site.status()["watched"], len(self.site.openmrs.live()))
        self.observe(7.3)
        until(lambda: self.centre.depth("external", "clinical.inbound"))
        until_equal(lambda: self.site.status()["backlog"], 0)
        self.publish_due("plugin-event")

    def fill_the_sites(self):
        self.link.cut()
        self.book_due("backlog")
        self.book("opted-out")
        self.site.openmrs.edit("called-off", status="Cancelled")
        self.observe(7.4)
        until_equal(lambda: self.site.status()["backlog"], 4)
        self.site.agent.stop()
        self.link.mend()
        self.agent_id = self.in_state("SELECT agent_id FROM agent")
        self.book_due("carried", self.island)
        self.carried_file = self.export("carried.sync")

    def in_state(self, statement):
        with closed(sqlite3.connect(self.site.state_dir / "state.sqlite")) as state:
            return state.execute(statement).fetchone()[0]

    def listings(self):
        return {words: with_ties_settled(self.centre.rows(*words.split())) for words in LISTINGS}

    def upgrade_the_centre(self):
        """As the guide says, with the roles stopped. A row may gain fields, but changes none."""
        before = self.listings()
        self.centre.build = SANITIZED
        self.centre.cli("init")
        after = self.listings()
        assert after["audit"].pop(0)["action"] == "init"
        for words, rows in before.items():
            assert rows, f"nothing was left in `{words}`"
            assert len(after[words]) == len(rows), words
            assert [{key: new.get(key) for key in row}
                    for row, new in zip(rows, after[words])] == rows, words
        assert self.centre.sql("SELECT id, shard FROM tenant ORDER BY id") == [
            (tenant, shard) for shard, tenant in enumerate(TENANTS, 1)]
        assert [each for each in self.centre.rows("check") if each["result"] == "failed"] == []

    def upgrade_the_agents(self):
        """Looking at a stopped agent's state never upgrades it, nor hides its backlog."""
        site = self.site
        backlog, found = site.status()["backlog"], self.in_state("PRAGMA user_version")
        site.build = self.island.build = SANITIZED
        site.cli("check")
        assert self.in_state("PRAGMA user_version") == found
        # A new file has the newest format.
        fresh = self.centre.folder / "fresh.state"
        self.island.cli("export", self.centre.folder / "unused.sync", state_dir=fresh)
        if layout(fresh) == layout(site.state_dir):
            assert site.status()["backlog"] == backlog
        else:
            assert "start the agent" in site.cli("status", status=1)
        site.start()
        until(lambda: "agent.started" in site.agent.log)
        assert layout(site.state_dir) == layout(fresh)
        assert self.in_state("SELECT agent_id FROM agent") == self.agent_id

    def expect_caught_up(self):
        """Everything that release 1 left on its way has arrived, and what it decided stands."""
        centre = self.centre
        assert "had been imported already" in centre.cli("import", self.applied_file,
                                                         self.carried_file)
        self.site.expect_agreement()
        until_equal(self.island.at_centre, self.island.openmrs.live())
        for uuid in ("job", "event", "plugin-event", "backlog", "half-imported", "carried"):
            centre.expect(uuid, "sent", "scheduled")
        centre.expect("sent", "delivered", "scheduled")
        centre.expect("waiting", "scheduled", "scheduled")
        centre.expect("called-off", "skipped cancelled", "skipped cancelled")
        centre.expect("stopped", "sent", "skipped opted_out")
        centre.expect("opted-out", "skipped opted_out", "skipped opted_out")
        until_equal(lambda: {result: (row["state"], row["page"])
                             for result, row in self.alerts().items()},
                    {result: ("open" if place else "acknowledged", "sent")
                     for place, result in enumerate(self.results)})
        centre.api(self.tokens["desk"], "alerts")
        centre.api(self.tokens["gone"], "alerts", status=401)
        # A resync would make up for a backlog that had been lost.
        assert not any("resync.requested" in daemon.log for daemon in centre.daemons)

    def exchange(self, which):
        """An event, a result, a heartbeat and a command pass between the running programs."""
        centre = self.centre
        running = ".".join(map(str, version(self.site.build, "clinicwire-agent")))
        until_equal(lambda: centre.site()["version"], running)
        # Release 1 names no place, so its successor is held at first, as a copy of it would be.
        self.book_due(f"booked-{which}")
        centre.expect(f"booked-{which}", "sent", "scheduled")
        self.observe(8 + len(self.results))
        self.gateway.reply("2", self.phone(f"cancels-{which}"))
        until_equal(lambda: centre.rows("replies", "--all")[0]["outcome"], "cancelled")
        assert self.site.openmrs.live()[f"cancels-{which}"][0] == "Cancelled"
        self.site.expect_agreement()

    def expect_each_went_once(self):
        centre = self.centre
        expected = Counter([(self.phone(uuid), "reminder") for uuid in self.reminded] +
                           [(self.phone(f"cancels-{which}"), "cancelled")
                            for which in ("first", "second")] +
                           [(ATTENDING, "page")] * len(self.results))
        until(lambda: len(self.hook.requests) >= expected.total())
        centre.settle()
        centre.stop_daemons()
        assert Counter((each["to"], each["kind"]) for each in self.hook.messages()) == expected
        assert self.hook.repeated() == []
        assert len(centre.rows("rejected", "list")) == 1
        assert centre.depth("external", "appointment.inbound.dead") == 0
        assert centre.depth("internal", "notification.dlq") == 0


def layout(state_dir):
    with closed(sqlite3.connect(state_dir / "state.sqlite")) as state:
        return (state.execute("PRAGMA user_version").fetchall(),
                state.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall())


@pytest.fixture
def estate(old, blank_centre, hook, closing):
    blank_centre.build = old
    filled = Estate(blank_centre, hook, closing)
    filled.fill()
    return filled


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_version_has_gone_up(old, program):
    assert version(SANITIZED, program) > version(old, program)


def test_the_centre_first_with_the_old_agent(estate):
    estate.upgrade_the_centre()
    estate.start()
    estate.site.start()
    estate.expect_caught_up()
    estate.exchange("first")

    estate.site.agent.stop()
    estate.upgrade_the_agents()
    estate.exchange("second")
    estate.expect_each_went_once()


def test_the_agent_first_with_the_old_centre(estate):
    estate.upgrade_the_agents()
    estate.carried_file = estate.export("carried-later.sync")
    estate.start()
    estate.expect_caught_up()
    estate.exchange("first")

    estate.centre.settle()
    estate.roles.stop()
    estate.upgrade_the_centre()
    estate.start()
    estate.exchange("second")
    estate.expect_each_went_once()


@pytest.mark.parametrize("centre_is_old", [True, False])
def test_an_upgraded_agent_adds_service_uuids_and_that_is_no_news(old, blank_centre, hook,
                                                                  centre_is_old):
    centre = blank_centre
    centre.build = old if centre_is_old else SANITIZED
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url)
    centre.add_tenant(sealing="off", confirm_bookings="yes", notice_delay="0s")
    site = Site(centre)
    openmrs = site.openmrs
    service = openmrs.add("appointment_service", name="ART", uuid="art-uuid")

    def book(uuid, phone, service):
        openmrs.book(uuid, ahead(days=3), openmrs.patient(phone), appointment_service_id=service)

    book("known", "0700000001", service)
    book("no-service", "0700000002", None)
    site.build = old
    # With no broker, the first sync and a new booking are both still waiting at the upgrade.
    site.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}/")
    until(lambda: site.status()["lastRead"])
    book("new", "0700000003", service)
    until_equal(lambda: site.status()["backlog"], 3)
    site.agent.stop()
    site.build = SANITIZED
    site.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}/")
    until(lambda: "capture.changes" in site.agent.log)
    site.agent.stop()
    with closed(sqlite3.connect(site.state_dir / "state.sqlite")) as state:
        waiting = [json.loads(body) for (body,) in state.execute("SELECT body FROM outbox")]
    assert [(each["appointmentUuid"], each.get("serviceUuid"), each["catchUp"])
            for each in waiting[3:]] == [("known", "art-uuid", True), ("no-service", None, True),
                                         ("new", "art-uuid", True)]

    roles = centre.start()
    site.start()
    site.expect_agreement()
    hook.expect(1)
    centre.settle()
    assert [(each["appointmentUuid"], each["kind"]) for each in hook.messages()] == [
        ("new", "confirmation")]
    assert "resync.requested" not in roles.log


def test_what_release_1_stored_joins_programmes_announcements_and_attendance(old, blank_centre,
                                                                             hook):
    centre = blank_centre
    centre.build = old
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url)
    centre.add_tenant()
    roles = centre.start()
    coming = day(3)
    centre.publish(event("art", coming, serviceName="ART", phoneNumber="+254700000002"),
                   event("gbv", coming, serviceName="GBV", phoneNumber="+254700000003"),
                   event("came", day(-3), status="Completed"),
                   event("missed", day(-3), status="Missed"),
                   event("unrecorded", day(-3)))
    until_equal(lambda: len(centre.appointments()), 5)
    roles.stop()

    centre.build = SANITIZED
    centre.cli("init")
    centre.start()
    centre.cli("programme", "add", "early", "--remind=1w")
    centre.cli("programme", "add", "silent", "--remind=none")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = early, GBV = silent",
               "--follow-up=1d", "--missed-after=0s")
    hook.expect(1, "art")
    until_equal(lambda: set(centre.states("gbv")), {"skipped silent_programme"})
    until_equal(lambda: {uuid: row["attendance"] for uuid, row in centre.appointments().items()},
                {"art": "pending", "gbv": "pending", "came": "came", "missed": "missed",
                 "unrecorded": "unknown"})
    until_equal(lambda: [sum(row[part] for row in centre.rows("report", "attendance"))
                         for part in ("due", "came", "missed", "unknown")], [3, 1, 1, 1])
    centre.cli("announce", "--tenant=clinic", f"--on={coming:%F}", "--text=Closed", "--yes")
    centre.settle()
    assert [(each["to"], each["kind"]) for each in hook.messages()] == [
        ("+254700000002", "reminder"), ("+254700000002", "announcement")]


def test_a_corrected_number_is_listed_by_the_upgrade_and_texted_only_after_it(old, blank_centre,
                                                                              hook):
    centre = blank_centre
    centre.build = old
    centre.go_public()
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url)
    centre.add_tenant()
    staff = centre.token("desk", "--tenant=clinic")
    roles = centre.start()
    start = ahead(hours=5)
    centre.publish(event("before", start), event("after", start, phoneNumber="0700000002"))
    hook.expect(2)
    centre.publish(event("before", start, phoneNumber="0700000003"), event("marker", day(9)),
                   kind="UPDATED")
    until(lambda: "marker" in centre.appointments())
    centre.settle()
    roles.stop()

    centre.build = SANITIZED
    centre.cli("init")
    centre.start(port=centre.port)
    centre.publish(event("after", start, phoneNumber="0700000004"), kind="UPDATED")
    assert hook.expect(2, "after")[1]["to"] == "+254700000004"
    until_equal(lambda: centre.sql("SELECT replan_after FROM tenant"), [(None,)])
    centre.settle()
    assert len(hook.requests) == 3
    assert [(row["appointmentUuid"], row["reason"])
            for row in centre.api(staff, "calls")["rows"]] == [("before", "readdressed")]


def tables(centre):
    """Each table's definition and rows. Every run of `init` adds to the audit, and notes when
    it sorted the shards."""
    with centre.servers.sql(centre.name) as connection, connection.cursor() as cursor:
        def ask(statement):
            cursor.execute(statement)
            return cursor.fetchall()
        names = [name for (name,) in ask("SHOW TABLES")]
        definitions = {name: re.sub(r" AUTO_INCREMENT=\d+", "",
                                    ask(f"SHOW CREATE TABLE `{name}`")[0][1]) for name in names}
        rows = {name: Counter(ask(f"SELECT * FROM `{name}`")) for name in names if name != "audit"}
        columns = ["sorted_at > 0" if name == "sorted_at" else name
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


def test_an_upgrade_can_be_killed_between_any_two_statements(estate, trap):
    centre = estate.centre
    client = f"--defaults-file={centre.servers.folder}/client.cnf"
    backup = run(["mariadb-dump", client, "--hex-blob", "--add-drop-database", "--databases",
                  centre.name]).stdout
    centre.build = SANITIZED
    expect_init_to_survive_kills(centre, trap, lambda: run(["mariadb", client], input=backup),
                                 tables)

    # An upgraded database and a new one must not differ.
    upgraded, _ = tables(centre)
    query(centre.servers.sql(), f"DROP DATABASE {centre.name}")
    centre.cli("init")
    assert tables(centre)[0] == upgraded
