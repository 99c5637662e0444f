"""Fails on an include that points the wrong way, and on SQL outside the store.

usage: layers.py FILE...
"""
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath

ROLES = ["inbound", "scheduler", "worker", "web", "clinical", "kafka"]
# A folder may include its own files, and those of the rows beneath it.
CENTRE = [["cli"], ROLES, ["actions"], ["views", "transactions", "provisioning"],
          ["store", "providers"], ["queues"], ["config"], ["rules"]]
DEPTH = {folder: depth for depth, row in enumerate(CENTRE) for folder in row}


def may_include(source, header):
    (program, folder, *_), (its_program, its_folder, *_) = source.parts, header.parts
    if program != its_program:
        return its_program == "common"
    if program != "processor" or folder == its_folder:
        return True
    return folder in DEPTH and its_folder in DEPTH and DEPTH[its_folder] > DEPTH[folder]


def faults(texts):
    """Of a mapping from paths to their texts."""
    modules = TopologicalSorter()
    for path, text in texts.items():
        source = PurePath(path)
        for header in map(PurePath, re.findall(r'^#include "(.+)"', text, re.M)):
            if not may_include(source, header):
                yield f"{source}: must not include {header}; see docs/architecture.md"
            if header.parts[1] in ("store", "transactions") and header.stem != "store" \
                    and header.with_suffix("") != source.with_suffix(""):
                modules.add(str(source.with_suffix("")), str(header.with_suffix("")))
        if source.parts[0] == "processor" and source.parts[1] != "store" and re.search(
                r"\bsql_(run|query|stream|list|insert|upsert)", text):
            yield f"{source}: SQL belongs in processor/store"
    try:
        modules.prepare()
    except CycleError as cycle:
        yield "these include each other: " + ", ".join(cycle.args[1][1:])


if __name__ == "__main__":
    found = list(faults({path: open(path, encoding="utf-8").read() for path in sys.argv[1:]}))
    sys.exit("\n".join(found) or None)
