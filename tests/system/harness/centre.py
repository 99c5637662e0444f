"""One test's centre, with a database and vhosts of its own."""
import copy
import itertools
import json
import re

from .basics import OPTIMISED, SANITIZED, ahead, free_port, iso, now, until, until_equal
from .programs import Daemon, http, json_lines, run
from .servers import query

NUMBERS = itertools.count(1)
PHONE = "+254700000001"


def flags(settings):
    return [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]


def event(uuid, start=None, **fields):
    """By default, one whose 24 h reminder is late and so goes at once."""
    return {"timestamp": iso(now()), "appointmentUuid": uuid, "phoneNumber": PHONE,
            "startDateTime": iso(start or ahead(hours=5)), **fields}


def shard_queue(shard):
    return "appointment.inbound" + (f".{shard}" if shard > 1 else "")


class Centre:
    def __init__(self, servers, folder):
        self.servers = servers
        self.folder = folder
        self.name = f"centre{next(NUMBERS)}"
        self.build = SANITIZED
        self.env = {}
        self.daemons = []
        self.config = folder / "clinicwire.ini"
        self.key_file = folder / "master.key"
        login = f"admin:{servers.password}"
        self.config.write_text(f"""
            database_url = mariadb://{login}@127.0.0.1:{servers.port("mariadb")}/{self.name}
            external_broker_url = {servers.amqp_url("external", self.name)}
            internal_broker_url = {servers.amqp_url("internal", self.name)}
            external_admin_url = https://{login}@localhost:{servers.port("external_admin")}
            internal_admin_url = https://{login}@localhost:{servers.port("internal_admin")}
            ca_file = {servers.ca_file}
            key_file = {self.key_file}
            requeue_after = 3s
        """)

    @property
    def quick(self):
        """For setting up and for polling, where the sanitizers would be most of the cost."""
        twin = copy.copy(self)
        if self.build == SANITIZED:
            twin.build = OPTIMISED
        return twin

    def command(self, *words):
        return [self.build / "clinicwire", *words, "--config", self.config]

    def cli(self, *words, **options):
        return run(self.command(*words), env=self.env, **options).stdout

    def refusal(self, *words, status=1, **options):
        return run(self.command(*words), status, self.env, **options).stderr

    def rows(self, *words):
        return json_lines(self.cli(*words, "--json"))

    def launch(self, command, name, env=None):
        daemon = Daemon(command, self.folder / f"{name}-{len(self.daemons)}.log", env)
        self.daemons.append(daemon)
        return daemon

    def start(self, *roles, wait=True, port=None, **settings):
        address = f"127.0.0.1:{port or free_port()}"
        command = self.command("run", *roles, "--http-listen", address, *flags(settings))
        daemon = self.launch(command, "-".join(roles) or "centre", self.env)
        daemon.url = f"http://{address}"
        if wait:
            until(lambda: http(f"{daemon.url}/health/ready")[0] == 200)
        return daemon

    def go_public(self):
        """Gives the web role an address, for start(port=centre.port)."""
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.config.write_text(f"{self.config.read_text()}\npublic_url = {self.url}\n")

    def token(self, name, *more):
        return self.cli("token", "add", name, *more).strip()

    def api(self, token, path, body=None, status=200):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        answer = http(f"{self.url}/api/v1/{path}", data, {"Authorization": f"Bearer {token}"})
        assert answer[0] == status, answer
        return json.loads(answer[1])

    def add_provider(self, name, kind, **settings):
        self.cli("provider", "add", name, "--type", kind,
                 *[f"--set={key}={value}" for key, value in settings.items()])

    def agent_config(self, tenant):
        return self.folder / f"{tenant}.ini"

    def add_tenant(self, tenant="clinic", **settings):
        usual = {"timezone": "Africa/Nairobi", "region": "KE", "provider": "hook", "quiet": "none",
                 "notice_delay": "0s", "agent_config": self.agent_config(tenant)}
        self.cli("tenant", "add", tenant, *flags({**usual, **settings}))

    def agent_setting(self, tenant, key):
        found = re.search(rf"^{key} = (.*)$", self.agent_config(tenant).read_text(), re.M)
        return found and found[1]

    def connect(self, broker="external"):
        return self.servers.amqp(self.servers.amqp_url(broker, self.name))

    def publish(self, *bodies, tenant="clinic", kind="CREATED", url=None, prefix="appointment"):
        """As existing plugins do: with the tenant's login, and no AMQP properties."""
        exchange = self.env.get("CLINICWIRE_APPOINTMENT_EXCHANGE", "appointment.exchange")
        with self.servers.amqp(url or self.agent_setting(tenant, "broker_url")) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            for body in bodies:
                channel.basic_publish(exchange, f"{prefix}.{tenant}.{kind}",
                                      body if isinstance(body, bytes) else json.dumps(body),
                                      mandatory=True)

    def inbound_queue(self, tenant):
        [(shard,)] = self.sql("SELECT shard FROM tenant WHERE id = %s", tenant)
        return shard_queue(shard)

    def depth(self, broker, queue):
        with self.connect(broker) as connection:
            return connection.channel().queue_declare(queue, passive=True).method.message_count

    def sql(self, statement, *values):
        return query(self.servers.sql(self.name), statement, *values)

    def appointments(self, tenant="clinic"):
        rows = self.rows("appointments", "--tenant", tenant)
        return {row["appointmentUuid"]: row for row in rows}

    def messages(self, uuid=None):
        return [row for row in self.rows("messages") if uuid in (None, row["appointmentUuid"])]

    def states(self, uuid):
        """Such as ["sent", "skipped cancelled"], in the order that they are due."""
        return [" ".join(filter(None, [row["state"], row["reason"]]))
                for row in self.messages(uuid)]

    def expect(self, uuid, *states):
        until_equal(lambda: self.quick.states(uuid), list(states))

    def holds(self):
        return {row["cause"]: row for row in self.quick.rows("holds")}

    def expect_hold(self, cause, messages=0):
        """Gives it, once it has at least so many messages."""
        return until(lambda: (hold := self.holds().get(cause)) and hold["messages"] >= messages
                     and hold)

    def age_holds(self, seconds):
        self.sql("UPDATE hold SET since = since - %s", seconds * 10**6)

    def age_ladders(self, days=30):
        """As if follow-up, and each trial, had begun so long ago. The roles must not run yet."""
        self.sql("UPDATE tenant SET follow_up_since = follow_up_since - %s;"
                 " UPDATE trial SET started_at = started_at - %s", *[days * 86400 * 10**6] * 2)

    def site(self, tenant="clinic"):
        return self.rows("status", "--tenant", tenant)[0]

    def settle(self, timeout=90):
        """Waits until no message is due or under way."""
        until_equal(lambda: self.sql(
            "SELECT count(*) FROM message WHERE state IN ('queued', 'sending')"
            " OR state = 'scheduled' AND due_at <= UNIX_TIMESTAMP(NOW(6)) * 1e6"), [(0,)], timeout)

    def stop_daemons(self):
        failures = []
        for daemon in self.daemons:
            daemon.process.terminate()
        for daemon in self.daemons:
            try:
                daemon.stop()
            except AssertionError as failure:
                failures.append(failure)
        assert not failures

    def remove(self):
        self.servers.revive()
        for broker in ("external", "internal"):
            self.servers.api(broker, f"vhosts/{self.name}", method="DELETE")
        users = [user["name"] for user in self.servers.api("external", "users")]
        self.servers.api("external", "users/bulk-delete",
                         {"users": [name for name in users if name != "admin"]}, "POST")
        for (name,) in query(self.servers.sql(), "SHOW DATABASES"):
            if name == self.name or name.startswith(f"{self.name}_"):
                query(self.servers.sql(), f"DROP DATABASE `{name}`")
