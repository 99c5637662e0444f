"""Drives agents and a centre with random bookings and faults, then checks what came of it."""
import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness.basics import OPTIMISED
from harness.servers import private_servers

from . import checker, failover, faults, unknowns
from .world import World

LONGEST_STANDSTILL = 600


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_options():
    parser = argparse.ArgumentParser(prog="tests/chaos", description=__doc__)
    parser.add_argument("--seed", type=int, required=True,
                        help="for the faults and the edits, though timing also plays a part")
    parser.add_argument("--faults", type=positive, default=30, help="at least so many (30)")
    parser.add_argument("--events", type=positive, default=3000,
                        help="go on until the centre has stored so many (3000)")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=faults.KINDS, action="append", metavar="KIND",
                        help="only this fault, and may be repeated: %(choices)s")
    choice.add_argument("--cluster", action="store_true",
                        help="three RabbitMQ nodes as one broker, which only lose their leader")
    parser.add_argument("--failover", action="store_true",
                        help="a MariaDB primary and replica behind HAProxy, and their faults too")
    parser.add_argument("--build", type=Path, default=OPTIMISED, help="the programs' folder")
    options = parser.parse_args()
    for kind in options.only or []:
        if faults.KINDS[kind] in failover.WEIGHTS and not options.failover:
            parser.error(f"{kind} needs --failover")
    return options


def storm(world, options):
    dice = random.Random(options.seed)
    only = ["lose_leader"] if options.cluster else options.only
    storming = faults.Storm(world, dice, only)
    world.start_traffic(options.seed, options.events / options.faults / (25 if options.cluster
                                                                         else 1.3))
    events, progressed = 0, time.monotonic()
    while len(storming.history) < options.faults or events < options.events:
        storming.strike()
        time.sleep(dice.uniform(0.2, 1.2))
        if (stored := world.events_stored() or 0) > events:
            events, progressed = stored, time.monotonic()
        assert time.monotonic() - progressed < LONGEST_STANDSTILL, "no more events are stored"
        if sys.stderr.isatty():
            print(f"\r{len(storming.history)} faults, {events} events", end="", file=sys.stderr)
    world.stop_traffic()
    storming.calm()
    return storming.history


def summarise(world, history, traced):
    print(f"\n{len(history)} faults: {dict(Counter(fault.kind for fault in history))}")
    print(f"{world.events_stored()} events; messages:",
          dict(world.centre.sql("SELECT state, count(*) FROM message GROUP BY state")))
    print("kinds sent:", dict(Counter(call.kind for call in world.calls)))
    print("holds raised:", dict(world.holds_raised()))
    print(unknowns.table(traced))


def main():
    options = read_options()
    folder = Path(tempfile.mkdtemp(prefix="clinicwire-chaos."))
    with private_servers() as servers:
        world = World(servers, folder, options.build.resolve())
        try:
            world.open(options.cluster, options.failover)
            history = storm(world, options)
            world.come_to_rest()
            traced = unknowns.trace(world, history)
            summarise(world, history, traced)
            breaches = checker.check(world, traced)
        except Exception:
            print(f"The logs are in {folder}", file=sys.stderr)
            raise
        finally:
            world.close()
    for promise, cases in breaches.items():
        print(f"BROKEN: {promise}: {len(cases)}, such as {cases[:3]}" if cases
              else f"kept: {promise}")
    if any(breaches.values()):
        sys.exit(f"The logs are in {folder}")
    shutil.rmtree(folder)


main()
