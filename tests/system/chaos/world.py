"""Seven sites, two of each role, a provider that can misbehave, and the staff who book."""
import copy
import itertools
import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import pymysql

from harness.basics import ahead, answers, free_port, until
from harness.centre import Centre
from harness.clock import faked
from harness.gateway import Gateway
from harness.peers import HANG_UP, HttpPeer, Link
from harness.replication import Pair
from harness.site import Site

from .bookings import booking, persist
from .desk import Desk
from .forms import Forms
from .witness import QUEUE, Witness

NODES = ("external", "internal", "spare")
# As a target of faults: whichever servers hold the centre's records.
DATABASE = "database"
ROLES = ("inbound", "scheduler", "worker", "web", "clinical")
PROVIDER_TIMEOUT = 4
# The busy sites change most of their visits within minutes, which no clinic does.
NEVER_MASS = 1000000
# What the database held as each attempt began, and when each message was planned, by its own clock.
WITNESS = """
    CREATE TABLE planned (message_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin, at DOUBLE);
    CREATE TRIGGER planned AFTER INSERT ON message FOR EACH ROW INSERT INTO planned
        VALUES (NEW.id, UNIX_TIMESTAMP(SYSDATE(6)));
    CREATE TABLE witness (message_id CHAR(32), status VARCHAR(64), voided BOOL, start_at BIGINT);
    CREATE TRIGGER witness AFTER INSERT ON attempt FOR EACH ROW INSERT INTO witness
        SELECT NEW.message_id, status, precedence % 4 = 3, start_at FROM appointment
        WHERE id = NEW.appointment_id"""


def in_background(work, *arguments):
    """Unlike an executor's thread, this one does not keep a failed run from ending."""
    future = Future()

    def run():
        try:
            future.set_result(work(*arguments))
        except Exception as failure:
            future.set_exception(failure)
    threading.Thread(target=run, daemon=True).start()
    return future


class World:
    def __init__(self, servers, folder, build):
        self.servers = servers
        self.centre = Centre(servers, folder)
        self.centre.build = build
        self.links = {}
        self.pair = None
        self.lost_replica = None
        self.witness = None
        self.closing_time = threading.Event()
        self.provider = HttpPeer()
        self.provider.answer = self.answer
        self.mood = "well"
        self.calls = []

    def open(self, cluster, failover):
        if cluster:
            self.form_cluster()
        if failover:
            self.pair = Pair(self.servers, self.centre.name)
            self.pair.adopt(self.centre)
        self.centre.cli("init")
        self.centre.sql(WITNESS)
        self.centre.go_public()
        usual = {"url": self.provider.url, "concurrency": 40, "timeout": f"{PROVIDER_TIMEOUT}s"}
        self.centre.add_provider("hook", "webhook", **usual)
        self.centre.add_provider("desk", "webhook", **usual, secret=Gateway.SECRET, replies="yes")
        self.witness = Witness(self.centre)
        self.open_sites(cluster)

        self.roles = {f"{role}{number}": role for role in ROLES for number in (1, 2)}
        self.ports = {}
        self.starters = {name: lambda name=name: self.start_role(name) for name in self.roles}
        self.starters.update({site.tenant: site.start for site in self.sites})
        self.processes = {name: start() for name, start in self.starters.items()}
        until(lambda: self.standing.keys() <= {call.appointmentUuid for call in self.calls})
        until(lambda: self.heartbeat(self.absent).get("visitsReadAt"))
        # A first sync brings no confirmation.
        until(lambda: self.heartbeat(self.desk.site).get("lastRead"))
        until(lambda: self.heartbeat(self.forms.site).get("returnDates") == "read")

    def open_sites(self, cluster):
        self.standing = {}
        self.numbers = itertools.count()
        self.absent = self.open_site("absent", cluster, follow_up="1d", missed_after="0s")
        self.centre.age_ladders()
        self.consultation = self.absent.openmrs.encounter_type("Consultation")
        self.steady = self.open_site("steady", cluster, mass_change_visits=20)
        self.busy = [self.open_site("site0", cluster),
                     self.open_site("site1", cluster, confirm_bookings="yes")]
        self.desk = Desk(self, self.open_site("desk", cluster, provider="desk",
                                              confirm_bookings="yes"))
        self.forms = Forms(self, self.open_site("forms", cluster, confirm_bookings="yes"))

        # A resync would hide a lost event, so only the site that gets cloned listens for one.
        self.centre.env = {"CLINICWIRE_COMMANDS_PREFIX": "orders.", "CLINICWIRE_MAX_ATTEMPTS": "20"}
        self.cloned = self.open_site("cloned", cluster)
        self.busy.append(self.cloned)
        self.sites = [*self.busy, self.steady, self.absent, self.desk.site, self.forms.site]
        self.book_standing(self.cloned, range(5, 20))
        self.book_standing(self.steady, [*range(5, 23)] * 3)

    def start_role(self, name, clock=None):
        centre = self.centre
        if clock:
            centre = copy.copy(centre.quick)
            centre.env = {**centre.env, **faked(clock)}
        # Its own port each time, so that the desk never calls on one that another has taken.
        while name not in self.ports:
            if (port := free_port()) not in self.ports.values():
                self.ports[name] = port
        return centre.start(self.roles[name], wait=False, port=self.ports[name])

    def form_cluster(self):
        self.servers.control("start", "spare")
        for node in NODES[1:]:
            for words in (["stop_app"], ["join_cluster", "external@localhost"], ["start_app"]):
                self.servers.control("ctl", node, *words)
        lines = [line for line in self.centre.config.read_text().splitlines()
                 if "internal_" not in line and "external_broker" not in line]
        urls = ",".join(self.servers.amqp_url(node, self.centre.name) for node in NODES)
        self.centre.config.write_text("\n".join([*lines, f"external_broker_url = {urls}"]))

    def open_site(self, tenant, cluster, **settings):
        self.centre.add_tenant(tenant, sealing="off",
                               **{"mass_change_visits": NEVER_MASS, **settings})
        site = Site(self.centre, tenant, server=self.servers)
        site.build = self.centre.build
        site.phone = f"+25471234567{next(self.numbers)}"
        site.phone_type = site.openmrs.attribute_type("Telephone Number")
        self.centre.cli("phones", "allow", "--tenant", tenant, "--phone", site.phone)
        if not cluster:
            port = self.servers.port("external")
            link = self.links[tenant] = Link(port)
            site.config.write_text(site.config.read_text().replace(f":{port}/", f":{link.port}/"))
        return site

    def book_standing(self, site, hours_ahead):
        """Staff never change these, so each is due one reminder and nothing else."""
        for number, hours in enumerate(hours_ahead):
            uuid = f"{site.tenant}-standing-{number}"
            self.standing[uuid] = ahead(hours=hours, minutes=number)
            site.openmrs.book(uuid, self.standing[uuid], site.openmrs.patient(site.phone))

    def answer(self, request):
        mood = self.mood
        if mood in ("refusing", "throttling"):
            return 503 if mood == "refusing" else (429, "", {"Retry-After": "1"})
        self.calls.append(SimpleNamespace(at=request.at, mood=mood, **json.loads(request.body)))
        if mood == "stalling":
            time.sleep(PROVIDER_TIMEOUT + 1)
        return HANG_UP if mood == "hanging_up" else 200

    def edit(self, site, dice, booked):
        """Every start is within a day, so its first reminder is due at once. None is at midnight,
        which would mean all day."""
        start = site.openmrs.wall(ahead(hours=4, minutes=dice.randrange(1100))).replace(second=1)
        uuid = dice.choice(booked[-200:]) if booked else None
        choice = dice.random()
        if choice < 0.6 or not uuid:
            booked.append(f"{site.tenant}-{len(booked)}")
            return booking(site, booked[-1], start)
        if choice > 0.98:
            return f"DELETE FROM patient_appointment WHERE uuid = '{uuid}'"
        change = (f"start_date_time = '{start}'" if choice < 0.8 else "status = 'Cancelled'"
                  if choice < 0.95 else "status = 'Scheduled'")
        return f"UPDATE patient_appointment SET {change} WHERE uuid = '{uuid}'"

    def miss(self, dice, missed):
        """A visit of yesterday's, whose text is due in seconds; or news of one who was missing."""
        site = self.absent
        uuid = dice.choice(missed[-15:]) if missed else None
        choice = dice.random()
        if choice < 0.5 or not uuid:
            missed.append(f"absent-{len(missed)}")
            return booking(site, missed[-1], site.openmrs.wall(ahead(days=-1, seconds=12)))
        source = f"FROM patient_appointment WHERE uuid = '{uuid}'"
        if choice < 0.8:
            return f"""INSERT INTO encounter (patient_id, encounter_type, encounter_datetime,
                date_created, uuid) SELECT patient_id, {self.consultation}, start_date_time,
                start_date_time, UUID() {source}"""
        return f"""INSERT IGNORE INTO patient_appointment (patient_id, start_date_time, uuid)
            SELECT patient_id, start_date_time + INTERVAL 30 DAY, '{uuid}-again' {source}"""

    def start_traffic(self, seed, per_second):
        def work():
            dice = random.Random(seed)
            booked = {site.tenant: [] for site in self.busy}
            missed = []
            while not self.closing_time.wait(0.1):
                site = dice.choice(self.busy)
                edits = [self.edit(site, dice, booked[site.tenant])
                         for _ in range(max(round(per_second / 7), 1))]
                try:
                    site.openmrs.sql(";".join(["BEGIN", *edits, "COMMIT"]))
                    if dice.random() < 0.5:
                        self.absent.openmrs.sql(f"BEGIN; {self.miss(dice, missed)}; COMMIT")
                except pymysql.Error:
                    pass  # The database is down, so the staff could not book.
        self.staff = [in_background(work), in_background(self.desk.work, self.closing_time),
                      in_background(self.forms.work, seed, self.closing_time)]

    def stop_traffic(self):
        self.closing_time.set()
        for each in self.staff:
            each.result()

    def events_stored(self):
        try:
            return self.centre.sql("SELECT count(*) FROM event")[0][0]
        except pymysql.Error:
            return None

    def holds(self):
        return persist(lambda: self.centre.sql("SELECT tenant_id, cause FROM hold"))

    def holds_raised(self):
        return Counter(cause for daemon in self.centre.daemons
                       for cause in re.findall(r"hold\.raised .*cause=(\w+)", daemon.log))

    def heartbeat(self, site):
        row = persist(lambda: self.centre.sql("SELECT heartbeat FROM site WHERE tenant_id = %s",
                                              site.tenant))
        return json.loads(row[0][0] or "{}") if row else {}

    def come_to_rest(self):
        """Waits until each site's heartbeat shows that all it had to say has been taken in."""
        def has_said_all(site):
            beat = self.heartbeat(site)
            return beat.get("backlog") == 0 and (beat.get("lastRead") or "") > since

        since = time.strftime("%FT%TZ", time.gmtime(time.time() + 3))
        until(lambda: all(map(has_said_all, self.sites)), 300)
        until(lambda: self.centre.depth("external", QUEUE) == 0)
        # Nothing settles under a hold that never lifts, and no follow-up at a site that never
        # agrees. The checker reports both.
        if any(not doubt for doubt in answers(lambda: self.holds() or self.disagrees(), 60)):
            self.centre.settle(900)

    def disagrees(self):
        return any(self.centre.site(site.tenant)["state"] == "mismatched" for site in self.sites)

    def close(self):
        self.closing_time.set()
        if self.witness:
            self.witness.close()
        for daemon in self.centre.daemons:
            daemon.kill()
