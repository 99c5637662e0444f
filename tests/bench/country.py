"""A country: upgraded from 0.1.0, or worked for a day with every site connected."""
import re
import subprocess
import sys
import time
from collections import Counter
from statistics import median

from at_the_centre import heartbeat_rate
from harness.basics import OPTIMISED, free_port
from harness.programs import http, json_lines
from pages import pages_of
from rig import megabytes, microseconds, processor_seconds, time_until

# Two open files for each connection must stay within the usual limit.
SITES_PER_PROCESS = 1000
LOT = 100_000
PATIENCE = 7200


def metric(roles, name):
    _, text = http(f"{roles.url}/metrics")
    found = re.search(rf"^clinicwire_{re.escape(name)} (\d+)", text, re.M)
    return int(found[1]) if found else 0


def wait_for(condition, began=None):
    """Asks seldom, since at this size asking is work."""
    return time_until(condition, began or time.monotonic(), PATIENCE, pause=2)


class Country:
    def __init__(self, rig):
        self.rig = rig
        self.tenants = rig.sized(5000)
        self.bookings = rig.sized(50_000)
        count = rig.sized(2_000_000)
        self.standing = {"count": count, "due_at": microseconds(2 * 86400),
                         "spacing": f"{90 * 86400_000 // count}ms"}
        self.players = []

    def fill(self):
        rig, count = self.rig, self.standing["count"]
        rig.onboard(self.tenants)
        inbound = rig.start("inbound")
        for first in range(0, count, LOT):
            rig.bench("publish", **{**self.standing, "first": first,
                                    "count": min(LOT, count - first)})
            wait_for(lambda: metric(inbound, 'events_total{result="applied"}') >= first)
        wait_for(lambda: metric(inbound, 'events_total{result="applied"}') == count)
        inbound.stop()
        inbound.log_path.unlink()

    def upgrade(self):
        rig = self.rig
        rig.build = OPTIMISED
        began = time.monotonic()
        with subprocess.Popen(["stdbuf", "-oL", *rig.command("init")], stdout=subprocess.PIPE,
                              env=rig.env) as init:
            assert init.stdout.readline().startswith(b"Database: schema")
            migrated = time.monotonic()
            init.stdout.read()
        assert init.returncode == 0
        return {"migration_s": migrated - began, "logins_s": time.monotonic() - migrated}

    def start(self):
        rig, port = self.rig, free_port()
        rig.url = f"http://127.0.0.1:{port}"
        rig.start_provider("200ms")
        self.roles = rig.start(port=port)

    def replan(self):
        return {"replanning_s": wait_for(
            lambda: self.rig.count("tenant WHERE replan_after IS NOT NULL") == 0)}

    def is_in_sync(self):
        states = Counter(site["state"] for site in json_lines(self.rig.cli("status", "--json")))
        return states == {"in_sync": self.tenants}

    def connect(self):
        rig, began = self.rig, time.monotonic()
        # The broker reserves files for each queue that it never opens, so its limit may be above
        # the machine's.
        rig.servers.control("ctl", "external", "eval", "file_handle_cache:set_limit(65536),"
                            "application:set_env(rabbit, collect_statistics_interval, 60000).")
        self.log = rig.folder / "sites.log"
        with open(self.log, "wb") as log:
            self.players = [subprocess.Popen(rig.bench_command(
                "sites", **self.standing, bookings=self.bookings, first=first, metered="yes",
                sites=min(SITES_PER_PROCESS, self.tenants - first)),
                stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0)
                for first in range(0, self.tenants, SITES_PER_PROCESS)]
        wait_for(lambda: self.log.read_text().count("connected\n") >= len(self.players))
        return {"all_in_sync_s": wait_for(self.is_in_sync, began)}

    def idle(self):
        """Cores that are busy while nothing but heartbeats comes, over two rounds of them."""
        pids = {"roles": self.roles.process.pid,
                **{name: self.rig.server_pid(name) for name in ("mariadb", "external")}}
        before = {name: processor_seconds(pid) for name, pid in pids.items()}
        time.sleep(60)
        return {f"idle_cores_for_{name}": (processor_seconds(pid) - before[name]) / 60
                for name, pid in pids.items()}

    def sent(self):
        return self.rig.provider.log_path.read_bytes().count(b"day-")

    def stored(self, step):
        """The load source numbers a booking's events from 1. This reads every appointment."""
        return self.rig.count(
            f"appointment WHERE LEFT(uuid, 4) = 'day-' AND agent_sequence = {step}")

    def work_a_day(self):
        """Each booking is reminded, changed, and then cancelled, of which its patient is told."""
        rig, took = self.rig, 0
        for step, (kind, texts) in enumerate([("CREATED", 1), ("UPDATED", 1), ("CANCELLED", 2)], 1):
            for player in self.players:
                player.stdin.write(f"{kind}\n".encode())
            took += wait_for(lambda: self.sent() >= texts * self.bookings and metric(
                self.roles, 'events_total{result="applied"}') >= step * self.bookings)
            wait_for(lambda: self.stored(step) == self.bookings)
        rig.settle_calls()
        told = Counter(re.findall(r"^day-(\d+)-", rig.provider.log, re.M))
        assert Counter(told.values()) == {2: self.bookings}
        assert rig.count("message WHERE state = 'sent'") == 2 * self.bookings
        wait_for(self.is_in_sync)
        assert rig.count("rejected") + rig.count("site WHERE resync_at IS NOT NULL") == 0
        return {"day_s": took, "day_events": 3 * self.bookings, "day_messages": 2 * self.bookings,
                "connections_dropped": self.log.read_text().count("dropped")}

    def time_pages(self):
        rig = self.rig
        token = rig.token("operator")
        [(uuid,)] = rig.sql("SELECT uuid FROM appointment WHERE tenant_id = 'site-0' LIMIT 1")

        def seconds(requests):
            began = time.monotonic()
            for path, body in requests:
                rig.api(token, path, body)
            return time.monotonic() - began
        return {f"page_{name}_s": median(seconds(requests) for _ in range(5))
                for name, requests in pages_of("site-0", uuid).items()}

    def sizes(self):
        rig = self.rig
        [(size,)] = rig.sql("SELECT sum(file_size) FROM information_schema.innodb_sys_tablespaces"
                            " WHERE name LIKE %s", f"{rig.name}/%")
        return {"roles_peak_mb": megabytes(self.roles.process.pid), "database_gb": int(size) / 1e9,
                "broker_peak_mb": rig.broker_megabytes("external")}

    def hear_backlog(self):
        """With so many sites, few heartbeats of a batch are superseded by a later one in it."""
        self.disconnect()
        self.roles.stop()
        return {"heartbeats_per_s": heartbeat_rate(self.rig, "site", 100_000, self.tenants)}

    def disconnect(self):
        for player in self.players:
            player.kill()
            player.wait()


def take_steps(*steps):
    figures = {}
    for step in steps:
        figures.update(step() or {})
        print(f"  done: {step.__name__}", file=sys.stderr)
    return figures


def migration(rig):
    land = Country(rig.of_release(1))
    return take_steps(land.fill, land.upgrade, land.start, land.replan)


def country(rig):
    land = Country(rig)
    try:
        return take_steps(land.fill, land.start, land.replan, land.connect, land.idle,
                          land.work_a_day, land.time_pages, land.sizes, land.hear_backlog)
    finally:
        land.disconnect()
