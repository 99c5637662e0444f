"""The check that ends every test, tried on tests that pytest runs with the same fixtures."""
import shutil
import sys
from xml.etree import ElementTree

from harness.basics import ROOT
from harness.programs import run

TESTS = '''
import json

import pytest

from harness.channels import Handset
from harness.peers import HANG_UP, HttpPeer
from harness.programs import http


@pytest.fixture
def at_the_end():
    """Like the daemons, it ends after `closing`."""
    steps = []
    yield steps.append
    for step in steps:
        step()


@pytest.fixture
def send(at_the_end, closing):
    peer = closing(HttpPeer())

    def post(answer=200, **changes):
        peer.answer = lambda request: answer
        body = {"id": "1", "tenantId": "clinic", "appointmentUuid": "a", "kind": "reminder",
                "to": "+254700000001", "text": "Come.", **changes}
        http(peer.url, json.dumps(body), {"Idempotency-Key": body["id"]})
    return post


def test_the_same_id(send):
    send(), send(text="Other words.")


def test_the_same_words(send):
    send(), send(id="2")


def test_as_the_daemons_stop(send, at_the_end):
    send(), at_the_end(send)


@pytest.mark.parametrize("answer", [HANG_UP, 504])
def test_after_no_answer(send, answer):
    send(answer), send()


def test_through_another_provider(send, closing):
    phone = closing(Handset(None))
    http(f"{phone.url}/messages", json.dumps({
        "id": "1-0", "deviceId": "phone-1", "phoneNumbers": ["+254700000001"],
        "textMessage": {"text": "Other words."}}), {"Authorization": phone.LOGIN})
    send()


@pytest.mark.repeats("An operator resends it once.")
def test_more_than_was_meant(send):
    send(), send(), send()


@pytest.mark.repeats("An operator resends it once.")
def test_fine_as_meant(send):
    send(), send()


def test_fine_after_a_refusal(send):
    send(503), send(400), send()


def test_fine_for_another_visit_clinic_or_number(send):
    send(), send(id="2", appointmentUuid="b"), send(id="3", tenantId="other")
    send(id="4", to="+254700000002")
'''


def test_a_repeat_fails_its_test_unless_it_is_meant(tmp_path):
    folder = ROOT / "tests/system"
    for name in ("conftest.py", "pytest.ini"):
        shutil.copy(folder / name, tmp_path)
    (tmp_path / "test_it.py").write_text(TESTS)
    run([sys.executable, "-B", "-m", "pytest", "--junitxml=report.xml"], status=1, cwd=tmp_path,
        env={"PYTHONPATH": str(folder), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    cases = list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))
    assert len(cases) == 10
    for case in cases:
        name = case.get("name")
        assert ["were accepted again" in each.get("message") for each in case] == (
            [] if name.startswith("test_fine") else [True]), name
