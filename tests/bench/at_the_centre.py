"""The centre's roles."""
import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from harness.basics import until
from harness.programs import http
from rig import medians_of, microseconds, processor_seconds, spread, time_until

PREFIXES = (f"load{number}x" for number in itertools.count())
HEARTBEAT_SITES = 20


def take_in(rig, count):
    """Runs inbound until it has stored so many new events. Gives the seconds that it took."""
    servers = {name: rig.server_pid(name) for name in ("mariadb", "external")}
    before = {name: processor_seconds(pid) for name, pid in servers.items()}
    began = time.monotonic()
    role = rig.start("inbound", wait=False)
    took = time_until(lambda: applied(role) >= count, began)
    rig.cores = {"inbound": processor_seconds(role.process.pid) / took,
                 **{name: (processor_seconds(pid) - before[name]) / took
                    for name, pid in servers.items()}}
    role.stop()
    return took


def applied(role):
    found = re.search(r'events_total\{result="applied"\} (\d+)', http(f"{role.url}/metrics")[1])
    return int(found[1]) if found else 0


def inbound(rig):
    rig.onboard(rig.sized(100))

    def rate(count, consume):
        rig.empty()
        rig.bench("publish", count=count, spacing="10s")
        took = consume(count)
        assert (rig.count("appointment"), rig.count("message")) == (count, 2 * count)
        return count / took

    def bare(batch, connections):
        """Like inbound, it deals the shards among its connections."""
        def read(queues):
            count = sum(rig.depth("external", queue) for queue in queues)
            return rig.bench("consume", count=count, batch=batch, spacing="10s",
                             queues=",".join(queues))

        def consume(_):
            queues = rig.shard_queues()
            with ThreadPoolExecutor() as readers:
                return max(readers.map(read, [queues[n::connections] for n in range(connections)]))
        return consume

    count = rig.sized(100_000)
    rates = rig.in_turns(inbound_per_s=lambda: rate(count, lambda count: take_in(rig, count)),
                         bare_batched_per_s=lambda: rate(count, bare(500, 1)),
                         bare_two_at_once_per_s=lambda: rate(count, bare(500, 2)),
                         one_at_a_time_per_s=lambda: rate(rig.sized(3000), bare(1, 1)))
    return {**medians_of(rates),
            **{f"cores_for_{name}": cores for name, cores in rig.cores.items()},
            **spread("of_bare_batched", rates["inbound_per_s"], rates["bare_batched_per_s"]),
            **spread("of_two_at_once", rates["inbound_per_s"], rates["bare_two_at_once_per_s"]),
            **spread("times_one_at_a_time", rates["inbound_per_s"], rates["one_at_a_time_per_s"])}


def fairness(rig):
    """A small tenant books a visit whose reminder is due, when another's backlog has just come."""
    count = rig.sized(100_000)
    rig.onboard(2)
    rig.start_provider("0s")
    rig.start("scheduler", "worker")

    def one_round():
        rig.empty()
        small = next(PREFIXES)
        rig.use_tenants(["site-0"])
        rig.bench("publish", count=count, spacing="10s")
        rig.use_tenants(["site-1"])
        rig.bench("publish", count=1, prefix=small, due_at=microseconds(-60))
        began = time.monotonic()
        role = rig.start("inbound", wait=False)
        times = {"stored_s": time_until(lambda: rig.count("appointment WHERE tenant_id = 'site-1'"),
                                        began),
                 "reminded_s": time_until(lambda: small in rig.provider.log, began),
                 "backlog_s": time_until(lambda: applied(role) > count, began)}
        role.stop()
        return times

    rounds = [one_round() for _ in range(rig.rounds)]
    times = {name: [each[name] for each in rounds] for name in rounds[0]}
    return {**medians_of(times), **spread("stored_share", times["stored_s"], times["backlog_s"]),
            **spread("reminded_share", times["reminded_s"], times["backlog_s"])}


def heartbeat_rate(rig, prefix, count, tenants=HEARTBEAT_SITES):
    """No tally agrees, so each site's must be worked out."""
    count, last = rig.sized(count), next(PREFIXES)
    rig.use_tenants([f"{prefix}-{number}" for number in range(tenants)])
    rig.sql("UPDATE site SET mismatches = 0")
    rig.bench("beat", count=max(count, tenants), prefix=last)
    began = time.monotonic()
    role = rig.start("inbound", wait=False)
    took = time_until(lambda: rig.count(f"site WHERE INSTR(heartbeat, '{last}')") == tenants, began)
    role.stop()
    assert rig.count("site WHERE mismatches > 0") == tenants, "no tally"
    return max(count, tenants) / took


def heartbeats(rig):
    for prefix, visits in (("usual", 2500), ("large", 25_000)):
        rig.onboard(HEARTBEAT_SITES, prefix)
        rig.bench("fill", count=rig.sized(HEARTBEAT_SITES * visits), batch=2000, spacing="10s")
        rig.write_out()
    rates = rig.in_turns(at_2500_per_s=lambda: heartbeat_rate(rig, "usual", 40_000),
                         at_25000_per_s=lambda: heartbeat_rate(rig, "large", 40_000))
    return {**medians_of(rates),
            **spread("at_25000_of_2500", rates["at_25000_per_s"], rates["at_2500_per_s"])}


def store_due(rig, count):
    prefix = next(PREFIXES)
    rig.bench("publish", count=count, prefix=prefix, due_at=microseconds(-60))
    take_in(rig, count)
    return prefix


def worker(rig):
    count = rig.sized(20_000)
    rig.onboard(10)
    rig.start_provider("200ms")
    rig.start("worker")

    def rate():
        prefix = store_due(rig, count)
        scheduler = rig.start("scheduler")
        came = [came for _, came in rig.calls(prefix, count)]
        scheduler.stop()
        return count / (max(came) - min(came) + 0.2)

    calls = rig.sized(10)
    rates = rig.in_turns(worker_per_s=rate,
                         one_at_a_time_per_s=lambda: calls / rig.bench("call", count=calls))
    assert rig.count("message WHERE state = 'sent'") == count * rig.rounds
    return {**medians_of(rates),
            **spread("times", rates["worker_per_s"], rates["one_at_a_time_per_s"])}


def outage(rig):
    """What a minute costs in which the provider is down and nothing new falls due."""
    count = rig.sized(1000)
    rig.sql("SET GLOBAL userstat = 1")
    rig.onboard(1)
    prefix = store_due(rig, count)
    roles = rig.start("scheduler", "worker")
    until(lambda: rig.count("message WHERE waiting_for = 'provider_unavailable'") == count)
    rig.sql("FLUSH TABLE_STATISTICS")
    logged = roles.log_path.stat().st_size
    time.sleep(60 * rig.size)
    [(changed,)] = rig.sql(
        "SELECT sum(rows_changed) FROM information_schema.table_statistics"
        " WHERE table_schema = DATABASE() AND table_name IN ('message', 'attempt')")
    figures = {"rows_written": int(changed or 0),
               "log_bytes": roles.log_path.stat().st_size - logged}
    rig.start_provider("0s")
    rig.calls(prefix, count)
    return figures


def p99(calls):
    return sorted(came - due for due, came in calls)[(len(calls) * 99 - 1) // 100]


def latency(rig):
    rig.onboard(2)
    rig.start_provider("200ms")
    rig.start("inbound", "scheduler", "worker")

    def steady():
        prefix, count = next(PREFIXES), rig.sized(1500)
        rig.use_tenants(["site-0", "site-1"])
        rig.bench("publish", count=count, prefix=prefix, due_at=microseconds(2), spacing="10ms")
        return p99(rig.calls(prefix, count))

    def beside_a_burst():
        big, small, count, few = next(PREFIXES), next(PREFIXES), rig.sized(50_000), rig.sized(200)
        before = rig.count("appointment")
        due_at = microseconds(3 + 30 * rig.size)
        rig.use_tenants(["site-0"])
        rig.bench("publish", count=count, prefix=big, due_at=due_at)
        rig.use_tenants(["site-1"])
        rig.bench("publish", count=few, prefix=small, due_at=due_at, spacing="50ms")
        until(lambda: rig.count("appointment") == before + count + few)
        assert microseconds(0) < due_at, "the burst was not stored before it fell due"
        rig.calls(big, count)
        return p99(rig.calls(small, few))

    return rig.medians(p99_s_at_100_per_s=steady, p99_s_beside_a_burst=beside_a_burst)


def scale(rig):
    count = rig.sized(1000)
    rig.onboard(rig.sized(100))
    rig.start_provider("0s")
    rig.start("worker")

    def seconds():
        prefix = store_due(rig, count)
        began = time.time()
        scheduler = rig.start("scheduler", wait=False)
        last = max(came for _, came in rig.calls(prefix, count))
        scheduler.stop()
        return last - began

    def pages():
        status = dict(rig.sql("SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_read%'"))
        return {"page_visits": int(status["Innodb_buffer_pool_read_requests"]),
                "disk_reads": int(status["Innodb_buffer_pool_reads"])}

    figures, rounds = {}, 2 * rig.rounds + 1
    for among, more in ((100_000, 100_000), (1_000_000, 900_000)):
        rig.bench("fill", count=rig.sized(more), batch=2000, spacing="5s")
        rig.write_out()
        before = pages()
        figures[f"among_{among}_s"] = median(seconds() for _ in range(rounds))
        figures.update({f"among_{among}_{name}": (total - before[name]) / rounds
                        for name, total in pages().items()})
    return {**figures, "times": figures["among_1000000_s"] / figures["among_100000_s"]}


def storage(rig):
    count = rig.sized(100_000)
    rig.onboard(10)
    rig.start_provider("0s")
    rig.start("scheduler", "worker")
    rig.calls(store_due(rig, count), count)

    def bytes_per_row(table):
        rig.sql(f"ANALYZE TABLE {table}")
        [(size,)] = rig.sql("SELECT data_length + index_length FROM information_schema.tables"
                            " WHERE table_schema = DATABASE() AND table_name = %s", table)
        return size / rig.count(table)

    return {f"bytes_per_{table}": bytes_per_row(table)
            for table in ("appointment", "event", "message", "attempt")}
