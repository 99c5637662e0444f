"""A Debian system booted under systemd-nspawn, with no network but a cable to another."""
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from .basics import until
from .debian_root import debian_root
from .programs import run

HOME = "/home/person"
ENVIRONMENT = ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8", "TERM=dumb"]
REBOOT_STATUS = 133


def skip_without_containers():
    if os.geteuid() != 0 or not (shutil.which("systemd-nspawn") and shutil.which("debootstrap")):
        pytest.skip("needs root, systemd-nspawn and debootstrap")
    probe = ["unshare", "--mount-proc", "--uts", "--net", "--pid", "--kill-child", "true"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip("needs the right to make namespaces")


def new_control_groups():
    """Two systemds in one control group would take each other's services for their own."""
    top = Path("/sys/fs/cgroup")
    mounts = {"": top if (top / "cgroup.procs").exists() else top / "unified",
              "name=systemd": top / "systemd"}
    name = f"clinicwire-{uuid.uuid4().hex[:8]}"
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    groups = [mounts[kind] / path.lstrip("/") / name
              for _, kind, path in lines if kind in mounts and mounts[kind].exists()]
    try:
        for group in groups:
            group.mkdir()
    except OSError as error:
        pytest.skip(f"needs the right to make a control group: {error}")
    return groups


class Machine:
    def __init__(self, suite, name, folder):
        skip_without_containers()
        self.log = folder / f"{name}.log"
        self.process = None
        pristine = debian_root(suite)
        self.groups = new_control_groups()
        # It grows to a gigabyte, and the test's own folder may be in memory.
        self.root = Path(tempfile.mkdtemp(prefix="machine.", dir=pristine.parent)) / name
        run(["cp", "--archive", "--reflink=auto", pristine, self.root])
        self.write("/etc/hostname", f"{name}\n")
        self.write("/etc/hosts", f"127.0.0.1 localhost\n127.0.1.1 {name}\n")
        self.write("/etc/sudoers.d/person", "person ALL=(ALL) NOPASSWD: ALL\n")
        run(["chroot", self.root, "useradd", "--create-home", "--shell=/bin/bash", "person"])

    def path(self, inside):
        return self.root / str(Path(HOME, inside)).lstrip("/")

    def write(self, inside, text):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        self.path(inside).write_text(text)

    def receive(self, file, folder="."):
        self.path(folder).mkdir(exist_ok=True)
        shutil.copy(file, self.path(folder))

    def boot(self):
        join = "".join(f"echo $$ >{group}/cgroup.procs; " for group in self.groups)
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(
                ["sh", "-ec", join + 'exec "$@"', "-", "systemd-nspawn", "--boot", "--register=no",
                 "--keep-unit", "--private-network", "--link-journal=no", "--directory", self.root,
                 "--machine", self.groups[0].name],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.pid = until(self.find_systemd)
        until(lambda: self.attempt("systemctl is-system-running").stdout.strip()
              in ("running", "degraded"), timeout=180)

    def find_systemd(self):
        if self.process.poll() is not None:
            pytest.skip(f"systemd-nspawn cannot start here: {self.log.read_text()[-300:].strip()}")
        found = subprocess.run(["pgrep", "--parent", str(self.process.pid), "--exact", "systemd"],
                               capture_output=True, text=True)
        return found.stdout.strip()

    def reboot(self):
        self.attempt("systemctl reboot")
        assert self.process.wait(timeout=120) == REBOOT_STATUS
        self.remove_control_groups()
        self.groups = new_control_groups()
        self.boot()

    def remove_control_groups(self):
        for group in self.groups:
            for folder, _, _ in os.walk(group, topdown=False):
                os.rmdir(folder)

    def close(self):
        if self.process and self.process.poll() is None:
            journal = "journalctl --unit='clinicwire*' | grep -vF '[info]' | tail -n 40"
            print(self.attempt(journal).stdout)
            # The end of a namespace's first process ends all the others.
            run(["kill", "-KILL", self.find_systemd() or self.process.pid])
            self.process.wait(timeout=60)
        self.remove_control_groups()
        shutil.rmtree(self.root.parent)

    def enter(self, *command):
        # Once it has ended, its process id may be given to one of the host's.
        assert self.process.poll() is None, f"it has stopped: {self.log.read_text()[-300:]}"
        return ["nsenter", "--target", self.pid, "--all", "env", "--ignore-environment",
                f"--chdir={HOME}", *ENVIRONMENT, *command]

    def attempt(self, script):
        return subprocess.run(self.enter("bash", "-c", script), capture_output=True, text=True,
                              stdin=subprocess.DEVNULL, timeout=120)

    def run(self, script, status=0, input=""):
        """As root. Gives all that it printed."""
        done = run(self.enter("bash", "-eo", "pipefail", "-c", script), status, input=input)
        return done.stdout + done.stderr

    def sql(self, statements, database=""):
        return self.run(f"mariadb --skip-column-names {database}", input=statements)

    def type(self, commands, answers=None, timeout=400):
        """As a person with sudo, at a terminal. `answers` has a line, or a function that makes one
        from the screen, for each prompt's pattern."""
        self.write("typed", commands)
        terminal = subprocess.Popen(
            self.enter("runuser", "--user=person", "--", "script", "--quiet", "--return",
                       "--command", "bash -eo pipefail typed", "/dev/null"),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0)
        deadline = time.monotonic() + timeout
        screen = ""
        answered = 0
        while select.select([terminal.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
            printed = terminal.stdout.read(65536)
            if not printed:
                assert terminal.wait() == 0, f"{commands}\n{screen[-4000:]}"
                return screen
            screen += printed.decode(errors="replace").replace("\r", "")
            for prompt, answer in (answers or {}).items():
                if re.search(prompt, screen[answered:]):
                    answered = len(screen)
                    line = answer(screen) if callable(answer) else answer
                    terminal.stdin.write(f"{line}\n".encode())
        terminal.kill()
        raise AssertionError(f"still running after {timeout} s: {commands}\n{screen[-4000:]}")

    def connect(self, server, name):
        """A cable between the two, over which `name` is the server."""
        run(["ip", "link", "add", "cable", "netns", self.pid, "type", "veth",
             "peer", "name", "cable", "netns", server.pid])
        for machine, address in ((server, "192.0.2.1"), (self, "192.0.2.2")):
            machine.run(f"ip address add {address}/24 dev cable; ip link set cable up")
        self.run(f"echo 192.0.2.1 {name} >>/etc/hosts")
