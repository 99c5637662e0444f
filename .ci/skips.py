"""Lists the tests that were skipped, and fails if one of them should have run.

usage: skips.py REPORT...

The reports are pytest's JUnit files, one for each Debian release that the tests ran on.
"""
import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

SHARED = Path(__file__).resolve().parents[2] / "shared"


def read(reports):
    """Gives the tests that ran, and those that did not by their reason."""
    ran, skipped = set(), defaultdict(set)
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            name = "::".join(filter(None, [case.get("classname"), case.get("name")]))
            skip = case.find("skipped")
            if skip is None:
                ran.add(name)
            else:
                skipped[skip.get("message", "")].add(name)
    return ran, skipped


def is_excused(test, reason, ran):
    if re.match(r"runs only on Debian \d+$", reason):
        return test in ran
    return reason.startswith("needs ../shared/") and not SHARED.exists()


def main(reports):
    for report in reports:
        if not Path(report).exists():
            sys.exit(f"There is no {report}, so those tests did not run. See why above.")
    ran, skipped = read(reports)
    needless = 0
    for reason, tests in sorted(skipped.items()):
        print(f"Skipped: {reason}")
        for test in sorted(tests):
            excused = is_excused(test, reason, ran)
            needless += not excused
            print(f"  {test}{'' if excused else '  <- should have run'}")
    print(f"{len(ran)} tests ran, and {len(set().union(*skipped.values()) - ran)} did not.")
    if needless:
        sys.exit(f"{needless} should have run. Give this machine what their reasons name.")


if __name__ == "__main__":
    main(sys.argv[1:])
