"""Which skips .ci/run excuses, judged on reports that pytest itself wrote."""
import shutil
import sys

import pytest

from harness.basics import ROOT
from harness.programs import run


@pytest.fixture
def judge(tmp_path):
    """Runs one test once for each reason, where None lets it pass, and judges the reports."""
    script = tmp_path / "checkout/.ci/skips.py"
    script.parent.mkdir(parents=True)
    shutil.copy(ROOT / ".ci/skips.py", script)

    def judged(*reasons, status):
        reports = [tmp_path / f"{number}.xml" for number in range(len(reasons))]
        for reason, report in zip(reasons, reports):
            body = f"pytest.skip({reason!r})" if reason else "assert pytest"
            (tmp_path / "test_it.py").write_text(f"import pytest\ndef test_one(): {body}\n")
            run([sys.executable, "-B", "-m", "pytest", f"--junitxml={report}", "test_it.py"],
                cwd=tmp_path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        return run([sys.executable, script, *reports], status).stdout
    return judged


def test_a_missing_tool_fails_the_run_even_if_the_test_ran_on_the_other_release(judge):
    said = judge("needs mysqld", None, status=1)
    assert "Skipped: needs mysqld\n  test_it::test_one  <- should have run" in said


def test_shared_data_may_be_missing_only_as_a_whole(judge, tmp_path):
    assert "test_it::test_one\n" in judge("needs ../shared/data/dump.sql", status=0)
    (tmp_path / "shared").mkdir()
    judge("needs ../shared/data/dump.sql", status=1)


def test_a_test_for_one_release_must_have_run_there(judge):
    assert "1 tests ran, and 0 did not" in judge("runs only on Debian 13", None, status=0)
    judge("runs only on Debian 13", status=1)


def test_a_missing_report_fails_the_run(tmp_path):
    done = run([sys.executable, ROOT / ".ci/skips.py", tmp_path / "absent.xml"], status=1)
    assert "did not run" in done.stderr
