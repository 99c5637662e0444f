"""Earlier releases of both programs, built from git history."""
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
# Both releases were made for Debian 12, and are built there unchanged. Elsewhere these edits have
# newer libraries behave as Debian 12's do. None of them changes what a release stores or sends.
EDITS_FOR_NEWER_LIBRARIES = {
    # In strict mode, json-c 0.18 refuses every character outside ASCII.
    "JSON_TOKENER_STRICT | flags": "flags",
    # SQLite 3.46 reads the argument as a table's name, so the agent could not restart.
    "pragma_quick_check(1)": "pragma_quick_check LIMIT 1",
    # Connector/C 3.4 demands TLS unless it is told not to verify the server.
    "if (!target->tls)\n        return;\n    mysql_options":
        "mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){0});\n"
        "    if (!target->tls)\n        return;\n    mysql_options",
}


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


def adapt_to_newer_libraries(source):
    texts = {path: path.read_text() for path in source.glob("*/**/*.c")}
    for old, new in EDITS_FOR_NEWER_LIBRARIES.items():
        [path] = [path for path, text in texts.items() if old in text]
        path.write_text(path.read_text().replace(old, new))


def build(commit, folder):
    source = folder / "source"
    shutil.rmtree(source, ignore_errors=True)
    source.mkdir()
    run(["git", "-C", ROOT, "archive", "--output", source / "source.tar", commit])
    run(["tar", "-xf", "source.tar"], cwd=source)
    if debian_release() != 12:
        adapt_to_newer_libraries(source)
    run(["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"], cwd=source)
    run(["cmake", "--build", "build"], cwd=source)
    for program in PROGRAMS:
        shutil.copy(source / "build" / program, folder)


def version(folder, program):
    printed = run([folder / program, "--version"]).stdout
    return tuple(map(int, re.fullmatch(rf"{program} (\d+)\.(\d+)\.(\d+)\n", printed).groups()))
