"""Minimal Debian systems from debootstrap, kept under build-tools."""
import fcntl
import os
import shutil
import subprocess

import pytest

from .basics import ROOT
from .programs import run

DEBIAN_MIRROR = "http://deb.debian.org/debian"
INSTALLED = ["systemd-sysv", "sudo", "iproute2", "procps"]
# Only downloaded, so that a machine with no network can install them as its guide says.
DOWNLOADED = {
    "bookworm": [
        "mariadb-server", "rabbitmq-server", "ca-certificates", "tzdata", "libglib2.0-0",
        "librabbitmq4", "libcurl4", "libmariadb3", "libjson-c5", "libsqlite3-0", "libmicrohttpd12",
        "libinih1", "libicu72", "libphonenumber8", "libcsv3", "librdkafka1"],
    "bullseye": ["mariadb-server"],
}


def mirror():
    """DEBIAN_MIRROR in the environment, or the one that this machine's apt uses."""
    own = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).stdout
    return os.environ.get("DEBIAN_MIRROR") or (own.split() or [DEBIAN_MIRROR])[0]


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
        pytest.skip(f"cannot fetch {what}; DEBIAN_MIRROR names another mirror: {reason}")


def bootstrap(suite, root):
    shutil.rmtree(root, ignore_errors=True)
    (root / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
    (root / "etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
    # Namespaces keep its mounts, and its packages' signals, from the host.
    fetch(f"Debian {suite}", "unshare", "--mount-proc", "--pid", "--kill-child", "debootstrap",
          "--variant=minbase", f"--include={','.join(INSTALLED)}", suite, root, mirror())
    proxies = run(["apt-config", "dump", "Acquire::http::Proxy", "Acquire::https::Proxy"]).stdout
    (root / "etc/apt/apt.conf.d/tests").write_text(
        f'{proxies}APT::Install-Recommends "false";\nAcquire::Languages "none";\n')
    fetch(f"{suite}'s packages", "chroot", root, "sh", "-ec",
          'apt-get clean; apt-get update; apt-get install -y --download-only "$@"', "-",
          *DOWNLOADED[suite])
