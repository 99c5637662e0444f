"""A MariaDB primary and its replica behind HAProxy, run with the files in deploy/failover."""
import copy
import re

import pymysql

from .basics import ROOT, until
from .programs import run
from .servers import connect_sql, query


class Pair:
    def __init__(self, servers, database):
        self.servers = servers
        self.database = database
        self.env = {}
        self.primary, self.replica = "mariadb1", "mariadb2"
        servers.control("start", self.primary, self.replica, "haproxy")
        for name in (self.primary, self.replica):
            self.replication(name, "accounts", database)
        self.lead(self.primary)
        self.follow()
        self.behind_proxy = copy.copy(servers)
        self.behind_proxy.values = {**servers.values, "MARIADB_PORT": servers.port("haproxy")}
        self.await_proxy()

    def replication(self, name, *words, status=0, **options):
        password = self.servers.password
        client_file = self.servers.folder / f"client{name.removeprefix('mariadb')}.cnf"
        return run([ROOT / "deploy/failover/replication", *words], status,
                   {"CLIENT_FILE": str(client_file), "CLINICWIRE_PASSWORD": password,
                    "REPLICATION_PASSWORD": password, **self.env}, **options)

    def connect(self, name):
        return connect_sql(self.servers.port(name), "admin", self.servers.password, None)

    def sql(self, name, statement, *values):
        return query(self.connect(name), statement, *values)

    def adopt(self, centre):
        """Has the centre come through the proxy, with its own account."""
        settings = (f"database_url = mariadb://clinicwire:{self.servers.password}@127.0.0.1:"
                    f"{self.servers.port('haproxy')}/{self.database}\ndatabase_tls = yes")
        centre.config.write_text(re.sub("database_url = .*", settings, centre.config.read_text()))
        centre.servers = self.behind_proxy

    def await_proxy(self):
        """HAProxy takes every server for good until its first check."""
        def leads_to_primary():
            try:
                ports = {self.sql("haproxy", "SELECT @@port")[0][0] for _ in range(2)}
            except pymysql.OperationalError:
                return False
            return ports == {self.servers.port(self.primary)}
        until(leads_to_primary)

    def lead(self, name, status=0):
        [other] = {self.primary, self.replica} - {name}
        return self.replication(name, "lead", "127.0.0.1", self.servers.port(other), status=status)

    def follow(self):
        self.replication(self.replica, "follow", "127.0.0.1", self.servers.port(self.primary),
                         self.servers.ca_file)

    def promote(self):
        self.replication(self.replica, "promote")
        self.primary, self.replica = self.replica, self.primary

    def rejoin(self):
        self.servers.control("start", self.replica)
        self.follow()

    def catch_up(self, timeout=120):
        """Whether the replica comes to have all that the primary has now."""
        [(position,)] = self.sql(self.primary, "SELECT @@gtid_binlog_pos")
        return self.sql(self.replica, "SELECT MASTER_GTID_WAIT(%s, %s)", position,
                        timeout) == [(0,)]

    def differing_tables(self):
        """For when nothing writes any more."""
        self.catch_up()
        tables = [f"`{self.database}`.`{table}`" for (table,) in
                  self.sql(self.primary, f"SHOW TABLES FROM `{self.database}`")]

        def digest(name, table):
            return sorted(map(hash, self.sql(name, f"SELECT * FROM {table}")))
        return [table for table in tables
                if digest(self.primary, table) != digest(self.replica, table)]
