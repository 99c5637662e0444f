"""Minimal Debian systems from debootstrap, kept under build-tools."""
import fcntl
import shutil
import subprocess

import pytest

from .basics import ROOT

INSTALLED = ["systemd-sysv", "sudo", "iproute2", "procps"]
CENTRE = ["mariadb-server", "rabbitmq-server", "adduser", "ca-certificates", "tzdata",
          "librabbitmq4", "libmariadb3", "libjson-c5", "libsqlite3-0", "libinih1",
          "libphonenumber8", "libcsv3", "librdkafka1"]
# Only downloaded, so that a machine with no network can install them as its guide says.
DOWNLOADED = {
    "trixie": [*CENTRE, "libglib2.0-0t64", "libcurl4t64", "libmicrohttpd12t64", "libicu76",
               "haproxy", "kannel", "prometheus", "cron"],
    "bookworm": [*CENTRE, "libglib2.0-0", "libcurl4", "libmicrohttpd12", "libicu72"],
    "bullseye": ["mariadb-server"],
}


def debian_root(suite):
    folder = ROOT / "build-tools" / f"root-{suite}"
    folder.mkdir(parents=True, exist_ok=True)
    recipe = " ".join(INSTALLED + DOWNLOADED[suite])
    # Tests run side by side, and only the first should fetch.
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp = folder / "recipe"
        if not stamp.exists() or stamp.read_text() != recipe:
            stamp.unlink(missing_ok=True)
            bootstrap(suite, folder / "root")
            stamp.write_text(recipe)
    return folder / "root"


def fetch(what, *command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    if done.returncode != 0:
        reason = (done.stdout + done.stderr).strip().rpartition("\n")[2]
        pytest.skip(f"needs {what} from a mirror: {reason}")


def bootstrap(suite, root):
    shutil.rmtree(root, ignore_errors=True)
    fetch(f"Debian {suite}", "bash", "-ec",
          'source "$0/say.sh"; source "$0/debian_root.sh"; bootstrap_debian "$@"',
          ROOT / "deploy/lib", suite, root, f"--include={','.join(INSTALLED)}")
    (root / "etc/apt/apt.conf.d/tests").write_text('APT::Install-Recommends "false";\n')
    fetch(f"{suite}'s packages", "chroot", root, "sh", "-ec",
          'apt-get update; apt-get install -y --download-only "$@"', "-",
          *DOWNLOADED[suite])
