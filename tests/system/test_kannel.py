"""The shipped Kannel configuration beside Kannel's defaults, with an operator that misbehaves."""
import math
import time
from collections import Counter
from urllib.parse import urlencode

import pytest

from harness.basics import until, until_equal
from harness.centre import PHONE, event
from harness.kannel import PASSWORD, KannelBoxes
from harness.peers import HANG_UP, HttpPeer
from harness.programs import http
from harness.smpp import ACCEPT, THROTTLE, WITHHOLD, SmppOperator

pytestmark = pytest.mark.slow

DEFAULTS = {"core": ["store-type", "store-location", "dlr-storage", "dlr-spool"],
            "smsc": ["wait-ack-expire", "max-pending-submits"]}


@pytest.fixture
def connect(tmp_path, closing):
    """Gives Kannel, with every wait cut to a second, and the operator to which it is bound."""
    def start(name, reply_url=None):
        operator = closing(SmppOperator())
        changes = {"core": {"sms-resend-freq": 1}, "smsbox": {"http-queue-delay": 1},
                   "smsc": {"host": "127.0.0.1", "port": operator.port, "wait-ack": 1,
                            "enquire-link-interval": 1, "reconnect-delay": 1}}
        for group, keys in DEFAULTS.items() if name == "defaults" else ():
            changes[group].update(dict.fromkeys(keys))
        (tmp_path / name).mkdir()
        kannel = closing(KannelBoxes(tmp_path / name, reply_url, changes))
        until(lambda: operator.binds)
        return kannel, operator
    return start


def send(kannel, *texts):
    for text in texts:
        query = urlencode({"username": "clinicwire", "password": PASSWORD, "from": "12345",
                           "to": PHONE, "text": text})
        assert http(f"{kannel.url}/cgi-bin/sendsms?{query}")[0] == 202


def copies(operator):
    return Counter(message.text.decode() for message in list(operator.taken))


@pytest.mark.repeats("Kannel's defaults resend without end.", at_most=math.inf)
def test_a_withheld_acknowledgment_doubles_a_text_only_with_the_defaults(connect):
    (shipped, ours), (defaults, theirs) = connect("shipped"), connect("defaults")
    for kannel, operator in ((shipped, ours), (defaults, theirs)):
        operator.answer = lambda message: WITHHOLD if message.text == b"withheld" else ACCEPT
        send(kannel, "withheld")
    until(lambda: copies(theirs)["withheld"] >= 3)
    send(shipped, "later")
    until_equal(lambda: copies(ours), {"withheld": 1, "later": 1})


@pytest.mark.parametrize("name, doubled", [("defaults", 10), ("shipped", 3)])
@pytest.mark.repeats("Kannel resends what was not acknowledged.", at_most=10)
def test_a_dropped_link_doubles_only_what_was_unacknowledged(connect, name, doubled):
    kannel, operator = connect(name)
    texts = [f"text {number}" for number in range(15)]
    send(kannel, "acknowledged")
    until(lambda: operator.taken)
    operator.answer = lambda message: WITHHOLD if operator.binds == 1 else ACCEPT
    send(kannel, *texts)
    until(lambda: len(operator.taken) >= 1 + doubled)
    operator.drop_link()
    until(lambda: len(copies(operator)) == 16 and len(operator.taken) >= 16 + doubled)
    send(kannel, "last")
    until(lambda: copies(operator)["last"])
    assert Counter(copies(operator).values()) == {2: doubled, 1: 17 - doubled}
    assert copies(operator)["acknowledged"] == 1


def test_a_throttled_text_is_sent_later_and_once(connect):
    kannel, operator = connect("shipped")
    answers = [THROTTLE, THROTTLE]
    operator.answer = lambda message: answers.pop() if answers else ACCEPT
    send(kannel, "throttled")
    until_equal(lambda: copies(operator), {"throttled": 1})
    assert not answers


@pytest.mark.parametrize("name", ["defaults", "shipped"])
def test_receipts_and_waiting_texts_outlast_a_crash_only_as_shipped(centre, connect, name):
    centre.go_public()
    centre.quick.add_provider("sms", "kannel", username="clinicwire", password=PASSWORD,
                              replies="yes", **{"from": "12345"})
    kannel, operator = connect(name, centre.quick.rows("provider", "show", "sms")[0]["replyUrl"])
    centre.quick.cli("provider", "set", "sms", f"--set=url={kannel.url}")
    centre.quick.add_tenant(provider="sms")
    centre.start(port=centre.port)
    centre.publish(event("before"))
    until(lambda: "report 8" in centre.quick.cli("why", "before"))
    receipts_owed = list(operator.taken)

    operator.accepts_binds = False
    operator.drop_link()
    until(lambda: operator.refused_binds)
    send(kannel, "waiting")
    kannel.close()
    operator.accepts_binds = True
    kannel.start()
    until(lambda: operator.binds == 2)
    centre.publish(event("after", phoneNumber="0700000002"))
    until(lambda: "report 8" in centre.quick.cli("why", "after"))
    for message in receipts_owed + [each for each in operator.taken if each.to.endswith("2")]:
        operator.report_delivered(message)
    centre.expect("after", "delivered", "scheduled")
    if name == "defaults":
        assert centre.states("before")[0] == "sent" and "waiting" not in copies(operator)
        return
    centre.expect("before", "delivered", "scheduled")
    until_equal(lambda: copies(operator)["waiting"], 1)
    assert [each for each in operator.taken if each.to == receipts_owed[0].to
            and each.text != b"waiting"] == receipts_owed
    logs = "".join(path.read_text() for path in kannel.folder.glob("*.log"))
    assert "Couldn't connect" in logs and PHONE[1:] not in logs


def test_a_reply_is_offered_again_until_it_is_taken(connect, closing):
    web = closing(HttpPeer())
    answers = [200, HANG_UP, 503]
    web.answer = lambda request: answers.pop()
    kannel, operator = connect("shipped", f"{web.url}/reply?text=%b&time=%T")
    operator.deliver(PHONE[1:], "12345", "STOP")
    until_equal(lambda: len(web.requests), 3, 20)
    [path] = {request.path for request in web.requests}
    assert abs(int(path.removeprefix("/reply?text=STOP&time=")) - time.time()) < 60
