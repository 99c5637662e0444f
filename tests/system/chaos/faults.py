"""Each fault is a generator: it yields its target, does harm, yields how long for, and mends it."""
import copy
import os
import random
import resource
import shutil
import signal
import time
from types import SimpleNamespace
from uuid import uuid4

from harness.basics import ahead, answers, until

from . import failover
from .bookings import booking, persist
from .world import DATABASE, NODES, in_background

INBOUNDS = ("inbound1", "inbound2")


def kill_process(world, dice):
    name = dice.choice([name for name in world.processes for _ in range(
        1 if name.startswith(("web", "clinical")) else 3)])
    yield name
    world.processes[name].kill()
    yield dice.uniform(0, 1)
    world.processes[name] = world.starters[name]()


def freeze_process(world, dice):
    name = dice.choice(list(world.processes))
    yield name
    world.processes[name].process.send_signal(signal.SIGSTOP)
    # Now and then for longer than every heartbeat and deadline.
    yield 50 if dice.random() < 0.04 else dice.uniform(0.5, 4)
    world.processes[name].process.send_signal(signal.SIGCONT)


def kill_inbound_before_its_commit(world, dice):
    yield (*INBOUNDS, DATABASE)
    with persist(lambda: world.centre.servers.sql(world.centre.name)) as blocker:
        blocker.cursor().execute("LOCK TABLES event WRITE")
        time.sleep(1.5)
        for name in INBOUNDS:
            world.processes[name].kill()
    yield 0
    for name in INBOUNDS:
        world.processes[name] = world.starters[name]()


def new_name():
    return uuid4().hex[:8]


def await_stored(world, site, prefix, count, timeout):
    """Another fault may be in the way, and then this one goes on without."""
    any(answers(lambda: persist(lambda: world.centre.sql(
        "SELECT count(*) >= %s FROM appointment WHERE tenant_id = %s AND uuid LIKE %s",
        count, site.tenant, f"{prefix}%"))[0][0], timeout))


def stop_inbound(world, dice):
    """Meanwhile, staff cancel visits whose reminders are about to fall due."""
    site = dice.choice(world.busy)
    yield INBOUNDS
    prefix, due = f"{site.tenant}-{new_name()}", time.time() + 10
    start = site.openmrs.wall(ahead(hours=24, seconds=10))
    persist(lambda: site.openmrs.sql(
        ";".join(booking(site, f"{prefix}-{number}", start) for number in range(10))))
    await_stored(world, site, prefix, 10, 4)
    for name in INBOUNDS:
        world.processes[name].kill()
    persist(lambda: site.openmrs.sql(
        "UPDATE patient_appointment SET status = 'Cancelled' WHERE uuid LIKE %s", f"{prefix}%"))
    yield max(due - time.time(), 0) + dice.uniform(2, 4)
    for name in INBOUNDS:
        world.processes[name] = world.starters[name]()


def move_clock(world, dice):
    def restart(clock):
        for name in world.roles:
            world.processes[name].kill()
        for name in world.roles:
            world.processes[name] = world.start_role(name, clock)
    yield tuple(world.roles)
    restart(dice.choice(["+3d", "+20d"]))
    yield dice.uniform(4, 7)
    restart(None)


def clone_site(world, dice):
    """A copy that speaks while the real site cannot would rightly be taken for it."""
    real = world.cloned
    yield (real.tenant, f"link of {real.tenant}", "external")
    twin = copy.copy(real)
    folder = world.centre.folder / f"copy-{new_name()}.state"
    await_heartbeat(world, real)
    agent = world.processes[real.tenant].process
    agent.send_signal(signal.SIGSTOP)
    shutil.copytree(real.state_dir, folder, ignore=shutil.ignore_patterns("*.sock"))
    agent.send_signal(signal.SIGCONT)
    training = persist(lambda: real.openmrs.copy(new_name()))
    persist(lambda: training.sql("UPDATE patient_appointment SET status = 'Cancelled'"
                                 " WHERE uuid LIKE '%-standing-%'"))
    twin.start(state_dir=folder, openmrs_database_url=training.url)
    yield dice.uniform(4, 8)
    twin.agent.kill()
    persist(lambda: training.sql(f"DROP DATABASE IF EXISTS `{training.name}`"))


def await_heartbeat(world, site):
    """One that the site sent from now on, so an earlier fault has been got over."""
    since = time.strftime("%FT%TZ", time.gmtime(time.time() + 1))
    until(lambda: world.heartbeat(site).get("timestamp", "") > since, 300)


def edit_in_mass(world, dice):
    """An UPDATE that moves nine starts in ten, and is later undone."""
    site = world.steady
    yield (site.tenant, f"link of {site.tenant}", "external")
    await_heartbeat(world, site)
    wrong = site.openmrs.wall(ahead(hours=dice.choice([-3, 3, 100])))
    persist(lambda: site.openmrs.sql("UPDATE patient_appointment SET start_date_time = %s"
                                     " WHERE uuid NOT LIKE '%%0'", wrong))
    yield dice.uniform(5, 8)
    undo = [f"UPDATE patient_appointment SET start_date_time = '{site.openmrs.wall(start)}'"
            f" WHERE uuid = '{uuid}'" for uuid, start in world.standing.items()]
    persist(lambda: site.openmrs.sql(";".join(["BEGIN", *undo, "COMMIT"])))


def target_of(world, server):
    """With a pair, mariadb holds only the sites' OpenMRS databases."""
    pair = world.pair
    return DATABASE if server in ((pair.primary, pair.replica) if pair else ["mariadb"]) else server


def restart_database(world, dice):
    action = dice.choice(["kill", "stop"])
    yield target_of(world, "mariadb")
    world.servers.control(action, "mariadb")
    yield 0.5
    world.servers.control("start", "mariadb")


def restart_broker(world, dice):
    name, action = dice.choice(NODES[:2]), dice.choice(["kill", "stop"])
    yield name
    world.servers.control(action, name)
    yield 0.5
    world.servers.control("start", name)


def freeze_server(world, dice):
    pair = [world.pair.primary, world.pair.replica] if world.pair else []
    name = dice.choice(["mariadb", *NODES[:2], *pair])
    yield target_of(world, name)
    group = int((world.servers.folder / f"{name}.pid").read_text())
    os.killpg(group, signal.SIGSTOP)
    yield dice.uniform(0.5, 4)
    os.killpg(group, signal.SIGCONT)


def raise_alarm(world, dice):
    name = dice.choice(NODES[:2])
    yield name
    world.servers.control("ctl", name, "set_vm_memory_high_watermark", "0")
    yield 2
    world.servers.control("ctl", name, "set_vm_memory_high_watermark", "0.4")


def break_link(world, dice):
    tenant = dice.choice(list(world.links))
    harm = dice.choice(["cut", "swallow_requests", "swallow_replies"])
    yield f"link of {tenant}"
    link = world.links[tenant]
    link.cut() if harm == "cut" else setattr(link, harm, True)
    yield dice.uniform(0.5, 4)
    link.mend()


def fill_disk(world, dice):
    """With a file size limit of nothing, every write of the agent's fails."""
    name = dice.choice(world.sites).tenant
    yield name
    # One that cannot open its state ends at once, for systemd to start again.
    until(lambda: "agent.started" in world.processes[name].log)
    pid = world.processes[name].process.pid
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield dice.uniform(0.5, 4)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


def upset_provider(world, dice):
    mood = dice.choice(["refusing", "throttling", "stalling", "hanging_up"])
    yield "provider"
    world.mood = mood
    yield dice.uniform(0.2, 1.5)
    world.mood = "well"


def lose_leader(world, dice):
    queue = dice.choice(["appointment.inbound", "notification.queue"])
    yield NODES
    status = world.servers.control("ctl", "external", "list_queues", "-p", world.centre.name,
                                   "name", "leader")
    leader = dict(line.split()[:2] for line in status.splitlines())[queue].split("@")[0]
    stored = world.events_stored()
    world.servers.control("kill", leader)
    deadline = time.monotonic() + 60
    while world.events_stored() < stored + 200 and not world.closing_time.is_set():
        assert time.monotonic() < deadline, "nothing is taken in without the lost node"
        time.sleep(0.2)
    yield 0
    world.servers.control("start", leader)


WEIGHTS = {kill_process: 30, freeze_process: 16, kill_inbound_before_its_commit: 3,
           restart_database: 4, restart_broker: 3, freeze_server: 6, raise_alarm: 3,
           break_link: 16, fill_disk: 10, upset_provider: 8, stop_inbound: 3, move_clock: 3,
           clone_site: 3, edit_in_mass: 3, lose_leader: 0}
KINDS = {fault.__name__: fault for fault in WEIGHTS | failover.WEIGHTS}


class Storm:
    """Faults overlap, but each target has one at a time."""

    def __init__(self, world, dice, only):
        self.world = world
        self.dice = dice
        self.history = []
        self.active = []
        every = WEIGHTS | failover.WEIGHTS if world.pair else WEIGHTS
        self.weights = {KINDS[name]: 1 for name in only} if only else every
        self.unseen = [fault for fault, weight in self.weights.items() if weight]

    def strike(self):
        """Every kind comes once before chance takes over, so that a short run has them all."""
        [kind] = self.unseen[:1] or self.dice.choices(list(self.weights),
                                                      list(self.weights.values()))
        self.forget_mended()
        if kind in failover.WEIGHTS and self.world.lost_replica:
            raise AssertionError(f"the old primary could not rejoin: {self.world.lost_replica}")
        steps = kind(self.world, random.Random(self.dice.random()))
        target = next(steps)
        targets = {target} if isinstance(target, str) else set(target)
        if any(fault.targets & targets for fault in self.active):
            return
        self.unseen = self.unseen[1:]
        fault = SimpleNamespace(kind=kind.__name__, targets=targets, began=time.time(), ended=None)

        def endure():
            time.sleep(next(steps))
            next(steps, None)
            fault.ended = time.time()
        fault.course = in_background(endure)
        self.history.append(fault)
        self.active.append(fault)

    def forget_mended(self):
        """One that failed has left its target harmed, so its exception ends the run."""
        for fault in [fault for fault in self.active if fault.course.done()]:
            fault.course.result()
            self.active.remove(fault)

    def calm(self):
        for fault in self.active:
            fault.course.result()
