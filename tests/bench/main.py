"""Runs the benchmarks, each on a centre of its own, and prints their figures.

docs/measurements.md says what each one does."""
import argparse
import json
import sys
import tempfile
from pathlib import Path

import at_a_site
import at_the_centre
from country import country, migration
from harness.servers import private_servers
from reading import idle
from rig import Rig

BENCHMARKS = {
    "drain": at_a_site.drain,
    "memory": at_a_site.memory,
    "distance": at_a_site.distance,
    "idle": idle,
    "traffic": at_a_site.traffic,
    "fairness": at_the_centre.fairness,
    "inbound": at_the_centre.inbound,
    "heartbeats": at_the_centre.heartbeats,
    "worker": at_the_centre.worker,
    "latency": at_the_centre.latency,
    "scale": at_the_centre.scale,
    "storage": at_the_centre.storage,
    "outage": at_the_centre.outage,
    "migration": migration,
    "country": country,
}


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--json", action="store_true", help="one object for each benchmark")
    parser.add_argument("--rounds", type=int, default=5,
                        help="of which each figure is the median (default: 5)")
    parser.add_argument("--size", type=float, default=1,
                        help="the share of each load to use (default: 1)")
    options = parser.parse_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"{name} is not one of {', '.join(BENCHMARKS)}")

    for name in options.names or BENCHMARKS:
        print(f"Measuring {name}", file=sys.stderr)
        with private_servers() as servers, tempfile.TemporaryDirectory() as folder:
            rig = Rig(servers, Path(folder), options.rounds, options.size)
            try:
                figures = {key: round(value, 3) for key, value in BENCHMARKS[name](rig).items()}
            finally:
                rig.stop_daemons()
        if options.json:
            print(json.dumps({"benchmark": name, **figures}), flush=True)
        else:
            print(*(f"  {key:40}{value:>14,}" for key, value in figures.items()), sep="\n")


if __name__ == "__main__":
    main()
