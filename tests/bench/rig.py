"""A centre on the optimised build, with the load source and the baselines at hand."""
import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

from harness.basics import OPTIMISED, accepts, free_port, until
from harness.centre import Centre, shard_queue
from harness.programs import ENVIRONMENT, run
from harness.release import release

BENCH = OPTIMISED / "tests/bench/bench"
INBOUND = shard_queue(1)


def megabytes(pid, field="VmHWM"):
    kibibytes = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(kibibytes) * 1024 / 1e6


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def microseconds(seconds_from_now):
    return int((time.time() + seconds_from_now) * 1e6)


def time_until(condition, began, timeout=900, pause=0.02):
    while not condition():
        assert time.monotonic() - began < timeout, "the work was never completed"
        time.sleep(pause)
    return time.monotonic() - began


def medians_of(rounds):
    return {name: median(figures) for name, figures in rounds.items()}


def spread(name, figures, baselines):
    """Of each round's figure over the baseline of the same round."""
    ratios = [figure / baseline for figure, baseline in zip(figures, baselines)]
    return {name: median(ratios), f"{name}_least": min(ratios), f"{name}_most": max(ratios)}


class Rig(Centre):
    def __init__(self, servers, folder, rounds, size, build=OPTIMISED):
        super().__init__(servers, folder)
        self.build = build
        self.rounds = rounds
        self.size = size
        self.env = {"CLINICWIRE_DATABASE_TLS": "yes", "CLINICWIRE_REQUEUE_AFTER": "15s"}
        self.address = f"127.0.0.1:{free_port()}"
        self.cli("init")
        self.add_provider("hook", "webhook", url=f"http://{self.address}", concurrency=1000)

    def sized(self, count):
        return max(int(count * self.size), 2)

    def of_release(self, number):
        """Another centre on the same servers, as an earlier release makes it."""
        folder = self.folder / f"release-{number}"
        folder.mkdir()
        earlier = Rig(self.servers, folder, self.rounds, self.size, release(number))
        earlier.daemons = self.daemons
        return earlier

    def in_turns(self, **measures):
        """The measures take turns, and turns at going first, so that noise falls on them all."""
        order, rounds = list(measures), []
        for _ in range(self.rounds):
            rounds.append({name: measures[name]() for name in order})
            order.append(order.pop(0))
        return {name: [each[name] for each in rounds] for name in measures}

    def medians(self, **measures):
        return medians_of(self.in_turns(**measures))

    def bench_command(self, command, **options):
        login = f"admin:{self.servers.password}"
        usual = {"broker_url": self.servers.amqp_url("external", self.name),
                 "database_url": f"mariadb://{login}@127.0.0.1:{self.servers.port('mariadb')}"
                                 f"/{self.name}",
                 "ca_file": self.servers.ca_file, "tenants": self.folder / "tenants",
                 "address": self.address, "due_at": microseconds(5 * 86400)}
        return [BENCH, command, *[f"{key}={value}" for key, value in {**usual, **options}.items()]]

    def bench(self, command, **options):
        return float(run(self.bench_command(command, **options)).stdout)

    def use_tenants(self, names):
        (self.folder / "tenants").write_text("\n".join(
            f"{name} {self.agent_setting(name, 'sealing_key')} "
            f"{self.agent_setting(name, 'broker_url')}" for name in names))

    def onboard(self, count, prefix="site"):
        names = [f"{prefix}-{number}" for number in range(count)]
        plan = self.folder / "plan"
        plan.write_text("[defaults]\ntimezone = Africa/Nairobi\nregion = KE\nprovider = hook\n"
                        "quiet = none\nnotice_delay = 0s\n"
                        + "".join(f"[{name}]\n" for name in names))
        self.patiently("tenant", "apply", plan, "--agent-configs", self.folder)
        self.use_tenants(names)

    def patiently(self, *words):
        """Gives the seconds that a command took, however many."""
        began = time.monotonic()
        subprocess.run(self.command(*words), env={**ENVIRONMENT, **self.env}, check=True,
                       stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
        return time.monotonic() - began

    def shard_queues(self):
        return [shard_queue(shard)
                for shard, in self.sql("SELECT id FROM inbound_progress ORDER BY id")]

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]

    def empty(self):
        self.sql("TRUNCATE appointment; TRUNCATE event; TRUNCATE message; TRUNCATE attempt")
        with self.connect() as connection:
            for queue in self.shard_queues():
                connection.channel().queue_purge(queue)
        run(["sync", "--file-system", self.folder])

    def write_out(self):
        """So that MariaDB is not still writing a bulk load while something else is timed."""
        self.sql("FLUSH TABLES appointment, event, message, attempt FOR EXPORT; UNLOCK TABLES")
        run(["sync", "--file-system", self.folder])

    def server_pid(self, name):
        path = "mariadb.pid" if name == "mariadb" else f"{name}/beam.pid"
        return int((self.servers.folder / path).read_text())

    def broker_megabytes(self, node):
        return megabytes(self.server_pid(node))

    def start_provider(self, delay):
        self.provider = self.launch(self.bench_command("provider", spacing=delay), "provider")
        until(lambda: accepts(int(self.address.split(":")[1])))

    def calls(self, prefix, count):
        """Waits for exactly so many. Gives when each was due and when it came, in seconds."""
        marker = f"{prefix}-".encode()
        until(lambda: self.provider.log_path.read_bytes().count(marker) >= count, 600)
        self.settle_calls()
        found = re.findall(rf"^{prefix}-(\d+)-(\d+) (\d+)$", self.provider.log, re.M)
        assert len({number for number, _, _ in found}) == len(found) == count
        return [(int(due) / 1e6, int(came) / 1e6) for _, due, came in found]

    def settle_calls(self):
        until(lambda: self.count("message WHERE state IN ('queued', 'sending')") == 0, 600)
