"""The faults of a primary, its replica and the proxy. They are generators, as in faults.py."""
import threading
import time

from .world import DATABASE


def take_over(world):
    """What an operator does. Until the old primary is back, the new one commits nothing."""
    pair = world.pair
    pair.promote()
    try:
        pair.rejoin()
    except AssertionError as refusal:
        world.lost_replica = str(refusal).splitlines()[-1]
        pair.replication(pair.primary, "alone")
    else:
        assert pair.catch_up(), "the old primary does not catch up"


def kill_primary(world, dice):
    yield DATABASE
    world.servers.control("kill", world.pair.primary)
    yield dice.uniform(0, 1)
    take_over(world)


def kill_primary_once_cut_off(world, dice):
    """It dies with commits in its log that the replica never had."""
    pair = world.pair
    yield DATABASE
    pair.sql(pair.replica, "STOP SLAVE IO_THREAD")
    yield dice.uniform(2, 3)
    world.servers.control("kill", pair.primary)
    take_over(world)


def kill_primary_of_lagging_replica(world, dice):
    """The promotion begins while acknowledged commits are only in the relay log."""
    pair = world.pair
    yield DATABASE
    blocker = pair.connect(pair.replica)
    blocker.cursor().execute("FLUSH TABLES WITH READ LOCK")
    time.sleep(dice.uniform(1, 3))
    world.servers.control("kill", pair.primary)
    threading.Timer(1, blocker.close).start()
    yield 0
    take_over(world)


def restart_primary(world, dice):
    pair = world.pair
    yield DATABASE
    world.servers.control("stop", pair.primary)
    yield 0.5
    world.servers.control("start", pair.primary)
    pair.lead(pair.primary)
    assert pair.catch_up(), "the replica does not catch up"


def restart_replica(world, dice):
    pair, action = world.pair, dice.choice(["kill", "stop"])
    yield DATABASE
    world.servers.control(action, pair.replica)
    yield 0.5
    world.servers.control("start", pair.replica)
    assert pair.catch_up(), "the replica does not catch up"


def restart_proxy(world, dice):
    yield DATABASE
    world.servers.control("kill", "haproxy")
    yield dice.uniform(0, 1)
    world.servers.control("start", "haproxy")
    world.pair.await_proxy()


WEIGHTS = {kill_primary: 4, kill_primary_once_cut_off: 3, kill_primary_of_lagging_replica: 3,
           restart_primary: 2, restart_replica: 2, restart_proxy: 2}
