"""This checkout's packages for each Debian release, whichever of them the host has."""
import fcntl
import shutil

from .basics import OPTIMISED, ROOT
from .machine import skip_without_containers
from .platforms import debian_release
from .programs import run
from .release import make_packages

RELEASES = {"bookworm": 12, "trixie": 13}


def packages_for(suite, output):
    """Gives each Debian package's file by its name, and the portable agent as `tarball`."""
    number = RELEASES[suite]
    if number == debian_release():
        tarball = run([ROOT / "deploy/tarball", OPTIMISED, output]).stdout.strip()
        return {**make_packages(OPTIMISED, output), "tarball": output / tarball}
    skip_without_containers()
    built = ROOT / f"build-debian-{number}"
    built.mkdir(exist_ok=True)
    # Tests run side by side, and each run of the script replaces what the last one made.
    with open(built / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        said = run([ROOT / "deploy/in-debian", number, "deploy/package"], timeout=1800).stdout
        names = said.rpartition("Building\n")[2].split()
        for name in names:
            shutil.copy(built / "release" / name, output)
    return {name.split("_")[0] if name.endswith(".deb") else "tarball": output / name
            for name in names}
