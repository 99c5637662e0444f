"""The real RabbitMQ nodes and MariaDB, started by the script that the demo uses."""
import base64
import json
import shutil
import ssl
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pika
import pymysql
from pymysql.constants import CLIENT

from .basics import ROOT, accepts
from .programs import http, run


class Servers:
    def __init__(self, folder):
        self.folder = folder
        self.control("start")
        lines = (folder / "servers.env").read_text().splitlines()
        self.values = dict(line.split("=") for line in lines)
        self.password = self.values["PASSWORD"]
        self.ca_file = folder / "ca.pem"
        self.tls = ssl.create_default_context(cafile=self.ca_file)

    def control(self, action, *arguments, env=None):
        return run([ROOT / "deploy/servers", action, self.folder, *arguments], env=env).stdout

    def revive(self):
        """Starts whichever of them a test left down. A broker starts empty: if a queue is deleted
        as it recovers, RabbitMQ 3.10 can lose the supervisor that every later queue needs."""
        down = [name for name in ("external", "internal")
                if not accepts(self.port(f"{name}_admin"))]
        if down:
            self.control("wipe", *down)
        if down or not accepts(self.port("mariadb")):
            self.control("start")

    def port(self, name):
        return int(self.values[f"{name.upper()}_PORT"])

    def api(self, broker, path, body=None, method=None):
        login = base64.b64encode(f"admin:{self.password}".encode()).decode()
        status, text = http(f"https://localhost:{self.port(broker + '_admin')}/api/{path}",
                            json.dumps(body) if body is not None else None,
                            {"Authorization": f"Basic {login}", "Content-Type": "application/json"},
                            method, self.tls)
        assert status // 100 == 2 or status == 404, f"{path}: {status} {text}"
        return json.loads(text) if status == 200 else None

    def amqp_url(self, broker, vhost):
        return f"amqps://admin:{self.password}@localhost:{self.port(broker)}/{vhost}"

    def amqp(self, url):
        # Given amqps, pika would read the system's certificates for every connection.
        parameters = pika.URLParameters(url.replace("amqps://", "amqp://", 1))
        parameters.ssl_options = pika.SSLOptions(self.tls, "localhost")
        return pika.BlockingConnection(parameters)

    def sql(self, database=None):
        return connect_sql(self.port("mariadb"), "admin", self.password, database)


def memory_folder():
    """Where a sync costs nothing, if there is room for every worker's servers."""
    folder = Path("/dev/shm")
    return folder if folder.is_dir() and shutil.disk_usage(folder).free > 8 * 2**30 else None


@contextmanager
def private_servers(parent=None):
    # Not under pytest's own folder, whose path can be too long for a socket.
    folder = Path(tempfile.mkdtemp(prefix="clinicwire-test.", dir=parent))
    try:
        yield Servers(folder)
    finally:
        run([ROOT / "deploy/servers", "kill", folder, "mariadb", "mariadb1", "mariadb2", "haproxy",
             "external", "internal", "spare"])
        shutil.rmtree(folder)


def connect_sql(port, user, password, database):
    return pymysql.connect(host="127.0.0.1", port=port, user=user, password=password,
                           database=database, autocommit=True, charset="utf8mb4", sql_mode="",
                           init_command="SET FOREIGN_KEY_CHECKS = 0",
                           client_flag=CLIENT.MULTI_STATEMENTS)


def query(connection, statement, *values):
    """Closes the connection, so that no test holds one across a server's restart."""
    with connection, connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        while cursor.description is None and cursor.nextset():
            pass
        return list(cursor.fetchall())
