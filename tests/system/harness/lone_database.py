"""A MariaDB of a test's own, whose certificate can be changed or taken away."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pymysql

from .basics import ROOT, free_port, until
from .programs import run
from .servers import memory_folder, query

LOOPBACK_NAMES = "DNS:localhost,IP:127.0.0.1"


class LoneDatabase:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="clinicwire-test.", dir=memory_folder()))
        self.ca_file = self.folder / "ca.pem"
        self.port = free_port()
        self.process = None
        self.has_tls = None
        self.options = ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}",
                        "--skip-name-resolve", "--innodb-log-file-size=8M",
                        *(["--user=root"] if os.geteuid() == 0 else [])]

    def __enter__(self):
        run(["bash", "-ec", f"""source "$0"; make_ca . 2
            make_certificate . right 2 {LOOPBACK_NAMES}
            make_certificate . misnamed 2 DNS:another.invalid
            openssl req -x509 "${{NEW_KEY[@]}}" -subj /CN=localhost -keyout self-signed.key \\
                -addext subjectAltName={LOOPBACK_NAMES} -out self-signed.pem""",
             ROOT / "deploy/lib/certificates.sh"], cwd=self.folder)
        run(["mariadb-install-db", *self.options, "--skip-test-db",
             "--auth-root-authentication-method=normal"])
        return self

    def __exit__(self, *failure):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def sql(self, statement):
        return query(pymysql.connect(unix_socket=str(self.folder / "socket"), user="root"),
                     statement)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "errors").read_text()
        try:
            return self.sql("SELECT 1")
        except pymysql.OperationalError:
            return False

    def restart(self):
        self.stop()
        tls = [f"--ssl-cert={self.folder}/offered.pem", f"--ssl-key={self.folder}/offered.key"]
        with open(self.folder / "errors", "w") as errors:
            self.process = subprocess.Popen(
                [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *self.options,
                 "--bind-address=127.0.0.1", f"--port={self.port}",
                 f"--socket={self.folder}/socket", "--general-log",
                 f"--general-log-file={self.folder}/logins",
                 *(tls if self.has_tls else ["--skip-ssl"])], stderr=errors)
        until(self.answers)
        self.sql("CREATE DATABASE IF NOT EXISTS visited")
        self.sql("GRANT ALL ON visited.* TO visitor@'127.0.0.1' IDENTIFIED BY 'secret'")

    def offer(self, certificate):
        """The certificate is "right", "misnamed" or "self-signed". None turns TLS off."""
        for ending in ("pem", "key") if certificate else ():
            shutil.copy(self.folder / f"{certificate}.{ending}", self.folder / f"offered.{ending}")
        if self.has_tls != bool(certificate):
            self.has_tls = bool(certificate)
            self.restart()
        elif certificate:
            self.sql("FLUSH SSL")

    def forget_logins(self):
        os.truncate(self.folder / "logins", 0)

    def logins(self, user):
        """The kinds of link over which the user's name arrived, whether or not the login ended."""
        links = re.findall(rf"Connect\t{user}@.* using (\S+)", (self.folder / "logins").read_text())
        return {{"TCP/IP": "plain", "SSL/TLS": "TLS"}[link] for link in links}
