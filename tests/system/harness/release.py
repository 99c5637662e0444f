"""Earlier releases of both programs, built from git history. They run only on Debian 12."""
import fcntl
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from .basics import ROOT
from .platforms import debian_release
from .programs import run

# Release N is version 0.N.0.
COMMITS = {1: "c9ef66e9b8e019547ed383fc7088fc2aeeb3dcf2",
           2: "ba6625e588a250616b0c51f7ba105818a61334ef"}
PROGRAMS = ["clinicwire", "clinicwire-agent"]


@contextmanager
def built(number):
    # A Debian root shares build-tools with its host, whose programs it cannot run.
    system = f"debian-{debian_release()}" if debian_release() else "host"
    folder = (ROOT / "build-tools").resolve() / f"release-{number}-{system}"
    folder.mkdir(parents=True, exist_ok=True)
    # Tests run side by side, and only the first should build.
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp = folder / "source/commit"
        if not stamp.exists() or stamp.read_text() != COMMITS[number]:
            skip_without(COMMITS[number])
            build(COMMITS[number], folder)
            stamp.write_text(COMMITS[number])
        yield folder


def release(number):
    """Gives a folder with that release's programs, as `Centre.build` and `Site.build` take it."""
    with built(number) as folder:
        return folder


def release_packages(number, output):
    with built(number) as folder:
        return make_packages(folder / "source/build", output)


def make_packages(build_folder, output):
    """Gives each Debian package's file by its name."""
    run(["cpack", "-B", output], cwd=build_folder)
    return {path.name.split("_")[0]: path for path in output.glob("*.deb")}


def skip_without(commit):
    probe = ["git", "-C", ROOT, "cat-file", "-e", commit]
    if not shutil.which("git") or subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip(f"needs git, and a clone whose history has commit {commit[:7]}")


def build(commit, folder):
    source = folder / "source"
    shutil.rmtree(source, ignore_errors=True)
    source.mkdir()
    run(["git", "-C", ROOT, "archive", "--output", source / "source.tar", commit])
    run(["tar", "-xf", "source.tar"], cwd=source)
    run(["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"], cwd=source)
    run(["cmake", "--build", "build"], cwd=source)
    for program in PROGRAMS:
        shutil.copy(source / "build" / program, folder)


def version(folder, program):
    printed = run([folder / program, "--version"]).stdout
    return tuple(map(int, re.fullmatch(rf"{program} (\d+)\.(\d+)\.(\d+)\n", printed).groups()))
