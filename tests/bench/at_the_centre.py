"""The centre's roles."""
import itertools
import re
import time
from statistics import median

from harness.basics import free_port, iso, now, until
from harness.programs import http
from rig import megabytes, microseconds, processor_seconds, time_until

PREFIXES = (f"load{number}x" for number in itertools.count())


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

    def bare(batch):
        return lambda count: rig.bench("consume", count=count, batch=batch, spacing="10s")

    count = rig.sized(100_000)
    rates = rig.medians(inbound_per_s=lambda: rate(count, lambda count: take_in(rig, count)),
                        bare_batched_per_s=lambda: rate(count, bare(500)),
                        one_at_a_time_per_s=lambda: rate(rig.sized(3000), bare(1)))
    return {**rates, **{f"cores_for_{name}": cores for name, cores in rig.cores.items()},
            "of_bare_batched": rates["inbound_per_s"] / rates["bare_batched_per_s"],
            "times_one_at_a_time": rates["inbound_per_s"] / rates["one_at_a_time_per_s"]}


def heartbeats(rig):
    """Each makes the centre tally its site's 2,500 upcoming appointments."""
    tenants, each = 100, rig.sized(100)
    rig.onboard(tenants)
    rig.bench("fill", count=rig.sized(250_000), batch=2000, spacing="10s")
    rig.write_out()

    def rate():
        last = next(PREFIXES)
        beat = {"schemaVersion": 1, "agentId": "a", "runId": "a", "intervalMs": 30_000,
                "readIntervalMs": 30_000, "count": 1,
                **dict.fromkeys(["timestamp", "lastRead", "cutoff"], iso(now()))}
        for number in range(tenants):
            rig.publish(*[beat] * (each - 1), {**beat, "version": last}, tenant=f"site-{number}",
                        kind="HEARTBEAT")
        began = time.monotonic()
        role = rig.start("inbound", wait=False)
        took = time_until(lambda: rig.count(f"site WHERE INSTR(heartbeat, '{last}')") == tenants,
                          began)
        role.stop()
        assert rig.count("site WHERE mismatches > 0 OR resync_wanted") == tenants, "no tally"
        return tenants * each / took

    return rig.medians(heartbeats_per_s=rate)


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
    rates = rig.medians(worker_per_s=rate,
                        one_at_a_time_per_s=lambda: calls / rig.bench("call", count=calls))
    assert rig.count("message WHERE state = 'sent'") == count * rig.rounds
    return {**rates, "times": rates["worker_per_s"] / rates["one_at_a_time_per_s"]}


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


def crowd(rig):
    """Also times the dashboard, since it has the thousand tenants."""
    tenants, each = rig.sized(1000), 20
    rig.onboard(tenants)
    port = free_port()
    rig.url = f"http://127.0.0.1:{port}"
    roles = rig.start(port=port)
    broker_before, waves = rig.broker_megabytes("external"), []
    for wave in range(1, rig.rounds + 2):
        began = time.monotonic()
        rig.bench("crowd", count=each, prefix=next(PREFIXES))
        took = time_until(lambda: applied(roles) == wave * tenants * each, began)
        waves.append((took, megabytes(roles.process.pid, "VmRSS")))
    assert rig.count("appointment") == len(waves) * tenants * each

    # A million messages over the first hundred tenants; a third were sent in the last two days.
    rig.bench("fill", count=rig.sized(500_000), batch=2000, spacing="10s")
    rig.sql("UPDATE message SET state = 'delivered', wake_at = NULL, attempted_at ="
            " (UNIX_TIMESTAMP() - CRC32(id) MOD 170000) * 1e6 WHERE id < '5'")
    token = rig.token("operator")

    def page(*routes):
        began = time.monotonic()
        assert all(rig.api(token, route) for route in routes)
        return time.monotonic() - began

    first_day = time.strftime("%F", time.gmtime(time.time() + 6 * 86400))
    return {"wave_s": median(took for took, _ in waves), "centre_mb_after_first": waves[0][1],
            "centre_mb_after_last": waves[-1][1], "broker_peak_mb_before": broker_before,
            "broker_peak_mb": rig.broker_megabytes("external"),
            **rig.medians(overview_page_s=lambda: page("overview", "sites", "activity"),
                          clinic_page_s=lambda: page(
                              f"appointments?tenant=site-0&from={first_day}",
                              "sites?tenant=site-0"))}
