"""The agent."""
import asyncio
import shutil
import subprocess
import threading
import time

from harness.basics import OPTIMISED, ahead, free_port, until
from harness.peers import Link
from harness.programs import run
from harness.site import Site
from rig import INBOUND, medians_of, megabytes, spread, time_until


def site_with_backlog(rig, count):
    if not rig.agent_config("clinic").exists():
        rig.add_tenant()
        rig.use_tenants(["clinic"])
    site = Site(rig, files=None)
    site.build = OPTIMISED
    site.settings.update(disk_limit="4GB", heartbeat_interval="1h")
    site.peak = 0
    site.full = rig.folder / f"backlog-{count}"
    with subprocess.Popen(rig.bench_command("print", count=count), stdout=subprocess.PIPE) as load:
        run(site.command("submit", "-", state_dir=site.full), input=None, stdin=load.stdout)
    return site


def time_to_fill(rig, count, start):
    """From `start()` until the broker holds them all."""
    rig.empty()
    with rig.connect() as connection:
        channel = connection.channel()
        began = time.monotonic()
        start()
        return time_until(lambda: channel.queue_declare(
            INBOUND, passive=True).method.message_count >= count, began)


def agent_rate(site, count, **settings):
    shutil.rmtree(site.state_dir, ignore_errors=True)
    shutil.copytree(site.full, site.state_dir)
    took = time_to_fill(site.centre, count, lambda: site.start(**settings))
    until(lambda: site.status()["backlog"] == 0)
    site.peak = max(site.peak, megabytes(site.agent.process.pid))
    site.agent.stop()
    site.centre.bench("tally", count=count)
    return count / took


def publisher_rate(rig, count, **options):
    rig.empty()
    took = rig.bench("publish", count=count, **options)
    rig.bench("tally", count=count)
    return count / took


class Shovel:
    """A RabbitMQ node at the site, which is the usual way to do the agent's job."""

    def __init__(self, rig):
        self.rig = rig
        plugins = rig.folder / "plugins"
        plugins.write_text("[rabbitmq_management,rabbitmq_shovel].")
        rig.servers.control("start", "spare", env={"RABBITMQ_PLUGINS_FILE": str(plugins)})
        self.url = rig.servers.amqp_url("spare", "%2F")
        with rig.servers.amqp(self.url) as connection:
            channel = connection.channel()
            channel.queue_declare("outbox", durable=True, arguments={"x-queue-type": "quorum"})
            channel.queue_bind("outbox", "amq.fanout")

    def rate(self, count):
        rig = self.rig
        rig.bench("publish", count=count, broker_url=self.url, exchange="amq.fanout")
        path = "parameters/shovel/%2F/drain"
        shovel = {"src-uri": "amqp://", "src-queue": "outbox", "src-prefetch-count": 2048,
                  "ack-mode": "on-confirm", "dest-exchange": "appointment.exchange",
                  "dest-uri": f"{rig.agent_setting('clinic', 'broker_url')}"
                              f"?cacertfile={rig.servers.ca_file}&verify=verify_peer"}
        took = time_to_fill(rig, count, lambda: rig.servers.api("spare", path, {"value": shovel},
                                                                "PUT"))
        until(lambda: rig.servers.api("spare", "queues/%2F/outbox").get("messages") == 0)
        rig.servers.api("spare", path, method="DELETE")
        rig.bench("tally", count=count)
        return count / took


def drain(rig):
    count = rig.sized(100_000)
    site = site_with_backlog(rig, count)
    shovel = Shovel(rig)
    rates = rig.in_turns(agent_per_s=lambda: agent_rate(site, count),
                         bare_per_s=lambda: publisher_rate(rig, count),
                         shovel_per_s=lambda: shovel.rate(count))
    return {**medians_of(rates), **spread("of_bare", rates["agent_per_s"], rates["bare_per_s"]),
            **spread("of_shovel", rates["agent_per_s"], rates["shovel_per_s"]),
            "agent_peak_mb": site.peak, "shovel_peak_mb": rig.broker_megabytes("spare")}


def memory(rig):
    peaks = {}
    for count in (rig.sized(100_000), rig.sized(1_000_000)):
        site = site_with_backlog(rig, count)
        agent_rate(site, count)
        peaks[f"agent_peak_mb_at_{count}"] = site.peak
    return peaks


def slow_link(target, delay):
    """Gives a port that relays to `target`, with so many seconds added each way."""
    async def carry(reader, writer):
        loop = asyncio.get_running_loop()
        try:
            while data := await reader.read(1 << 20):
                loop.call_later(delay, lambda data=data: writer.is_closing() or writer.write(data))
        except OSError:
            pass
        loop.call_later(delay, writer.close)

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async def serve():
        await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()

    port = free_port()
    threading.Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    return port


def distance(rig):
    count = rig.sized(50_000)
    site = site_with_backlog(rig, count)
    port = rig.servers.port("external")
    far = rig.agent_setting("clinic", "broker_url").replace(f":{port}/",
                                                            f":{slow_link(port, 0.15)}/")
    rates = rig.medians(
        agent_per_s=lambda: agent_rate(site, count, broker_url=far),
        one_at_a_time_per_s=lambda: publisher_rate(rig, rig.sized(10), broker_url=far, batch=1))
    return {**rates, "times": rates["agent_per_s"] / rates["one_at_a_time_per_s"]}


def traffic(rig):
    """TLS bytes both ways, over two of a metered site's heartbeats."""
    window, port, links, sites = 720 * rig.size, rig.servers.port("external"), {}, {}
    rig.start("inbound")
    for name, metered in (("usual", "no"), ("metered", "yes")):
        rig.add_tenant(name)
        site = sites[name] = Site(rig, name)
        site.build = OPTIMISED
        for key in ("poll_interval", "heartbeat_interval"):
            del site.settings[key]
        links[name] = Link(port)
        site.config.write_text(site.config.read_text().replace(f":{port}/",
                                                               f":{links[name].port}/"))
        site.openmrs.book_many(30, ahead(days=9))
        site.start(metered=metered)
    for site in sites.values():
        site.expect_agreement()
    before = {name: link.carried for name, link in links.items()}
    time.sleep(window)
    figures = {f"{name}_mb_a_month": (link.carried - before[name]) * 30 * 86400 / window / 1e6
               for name, link in links.items()}
    began = time.monotonic()
    sites["metered"].openmrs.book("new")
    return {**figures, "metered_change_s": time_until(
        lambda: rig.count("appointment WHERE uuid = 'new'"), began)}
