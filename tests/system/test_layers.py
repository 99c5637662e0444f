"""The linter's check of includes must be able to fail."""
import runpy

import pytest

from harness.basics import ROOT

faults = runpy.run_path(str(ROOT / "tests/layers.py"))["faults"]


@pytest.mark.parametrize("source, header, allowed", [
    ("processor/worker/a.c", "processor/transactions/b.h", True),
    ("processor/rules/plan/a.c", "processor/rules/text/b.h", True),
    ("plugin-agent/a.c", "common/base/b.h", True),
    ("processor/rules/text/a.h", "processor/providers/b.h", False),
    ("processor/providers/a.h", "processor/store/b.h", False),
    ("processor/worker/a.c", "processor/web/b.h", False),
    ("processor/a.c", "processor/rules/b.h", False),
    ("plugin-agent/a.c", "processor/rules/b.h", False),
    ("common/base/a.c", "plugin-agent/b.h", False),
])
def test_includes_point_down(source, header, allowed):
    assert len(list(faults({source: f'#include "{header}"'}))) == (0 if allowed else 1)


def test_a_circle_and_stray_sql_are_found():
    assert list(faults({"processor/store/a.c": '#include "processor/store/b.h"',
                        "processor/store/b.c": '#include "processor/store/a.h"',
                        "processor/web/c.c": "sql_run(sql)"})) == [
        "processor/web/c.c: SQL belongs in processor/store",
        "these include each other: processor/store/b, processor/store/a"]
