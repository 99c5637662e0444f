"""A centre and its sites on an earlier release, with something waiting at every hop.

To cover something more, leave it behind in a step of `Estate.fill`, add its listing to LISTINGS,
and say in `Estate.expect_caught_up` what becomes of it. A new migration needs no change here.
"""
from collections import Counter

from .agent_state import agent_id, layout
from .basics import SANITIZED, ahead, until, until_equal
from .centre import event
from .gateway import Gateway, RestApi
from .peers import Link
from .release import version
from .site import Site
from .upgrade import set_up_on_release, upgrade

TENANTS = ["clinic", "island", "plugin"]
LISTINGS = [
    "tenant list", "provider list", "messages", "optout list", "replies --all", "alerts --all",
    "token list", "imports", "rejected list",
    *[f"tenant show {tenant}" for tenant in TENANTS],
    *[f"appointments --tenant {tenant}" for tenant in TENANTS],
]
ATTENDING, BACKUP = "+254711000001", "+254711000002"


class Estate:
    """A centre and its tenants: one with an agent, one with no link, and one with a plugin."""

    def __init__(self, release_number, centre, hook, closing):
        self.centre = set_up_on_release(release_number, centre, hook)
        self.hook = hook
        self.phones = {}
        self.reminded = []
        self.results = []
        # So that only the job which the earlier release queued can bring its message.
        centre.env = {"CLINICWIRE_REQUEUE_AFTER": "1h", "CLINICWIRE_PAGING_TIMEOUT": "20m"}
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
        openmrs.book(uuid, start, openmrs.patient(self.phone(uuid), name="Wanjirũ ሰላም"))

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
        self.agent_id = agent_id(self.site.state_dir)
        self.book_due("carried", self.island)
        self.carried_file = self.export("carried.sync")

    def upgrade_the_centre(self):
        upgrade(self.centre, *LISTINGS)
        assert self.centre.sql("SELECT id, shard FROM tenant ORDER BY id") == [
            (tenant, shard) for shard, tenant in enumerate(TENANTS, 1)]
        assert [each for each in self.centre.rows("check") if each["result"] == "failed"] == []

    def upgrade_the_agents(self):
        """Looking at a stopped agent's state never upgrades it, nor hides its backlog."""
        site = self.site
        backlog, found = site.status()["backlog"], layout(site.state_dir)
        site.build = self.island.build = SANITIZED
        site.cli("check")
        assert layout(site.state_dir) == found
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
        assert agent_id(site.state_dir) == self.agent_id

    def expect_caught_up(self):
        """Everything that was left on its way has arrived, and what had been decided stands."""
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
        # A 0.1.0 agent names no place, so its successor is held at first, as a copy would be.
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
