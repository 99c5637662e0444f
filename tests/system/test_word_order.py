"""The word that was written last wins, in whatever order a provider delivers them."""
import uuid
from datetime import timedelta
from itertools import permutations
from urllib.parse import urlencode

import pytest

from harness.basics import ahead, iso, now, until_equal
from harness.centre import event
from harness.channels import Handset, Meta
from harness.programs import http
from test_reply_privacy import number, write
from test_restore import dump, load, opted_out


def ago(minutes):
    return now() - timedelta(minutes=minutes)


def test_stop_and_start_in_any_order_on_each_provider_that_gives_a_time(gateway, centre, hook,
                                                                        closing):
    quick = centre.quick
    meta, handset = closing(Meta(centre)), closing(Handset(centre))
    for peer in (meta, handset):
        quick.add_provider(peer.NAME, peer.NAME, url=peer.url, **peer.SETTINGS)
    quick.add_provider("at", "africastalking", url=hook.url, username="u", api_key="k")
    quick.add_provider("kannel", "kannel", url=hook.url, username="u", password="p",
                       **{"from": "12345"})
    urls = {name: quick.rows("provider", "show", name)[0]["replyUrl"] for name in ("at", "kannel")}

    def by_webhook(phone, text, at):
        return gateway.call("reply", {"from": phone, "text": text, "writtenAt": iso(at)})

    def by_whatsapp(phone, text, at):
        [message] = meta.text(text, phone)["messages"]
        message["timestamp"] = str(int(at.timestamp()))
        return meta.deliver(meta.batch({"messages": [message]}))

    def by_android(phone, text, at):
        return handset.report("sms:received", phoneNumber=phone, message=text, messageId=phone,
                              receivedAt=iso(at))

    def by_africas_talking(phone, text, at):
        return http(urls["at"], urlencode({"id": uuid.uuid4(), "from": phone, "text": text,
                                           "date": iso(at)}))[0]

    def by_kannel(phone, text, at):
        url = urls["kannel"]
        for mark, value in {"%I": uuid.uuid4(), "%c": 0, "%T": int(at.timestamp()), "%b": text,
                            "%p": phone.replace("+", "%2B")}.items():
            url = url.replace(mark, str(value))
        return http(url)[0]

    stopped, count = set(), 0
    for deliver in (by_webhook, by_whatsapp, by_android, by_africas_talking, by_kannel):
        for words in (("STOP", "START", "STOP"), ("START", "STOP", "START")):
            for order in permutations(zip(words, (ago(30), ago(20), ago(10)))):
                count += 1
                phone = f"+254700001{count:03}"
                assert [deliver(phone, *word) for word in order] == [200] * 3
                stopped |= {phone} if words[-1] == "STOP" else set()
    assert opted_out(centre) == stopped


def test_an_older_answer_changes_nothing_and_a_wrong_clock_locks_nobody_out(gateway, centre, hook):
    def outcomes(patient, *words):
        for text, at in words:
            write(gateway, patient, text, writtenAt=iso(at))
        return [row["outcome"] for row in centre.quick.rows("replies", "--all")[len(words) - 1::-1]]

    centre.publish(*[event(f"visit-{each}", phoneNumber=number(each)) for each in (1, 2)])
    hook.expect(2)
    centre.settle()
    assert outcomes(1, ("1", ago(1)), ("2", ago(2)), ("2", ago(10**6))) == [
        "confirmed", "overtaken", "doubtful_time"]
    assert centre.states("visit-1") == ["sent", "scheduled"]
    assert outcomes(2, ("2", ago(1)), ("1", ago(2)))[1] == "overtaken"
    assert centre.states("visit-2")[:2] == ["sent", "skipped cancel_requested"]

    assert outcomes(3, ("STOP", ahead(days=900))) == ["opted_out"]
    assert outcomes(3, ("START", now())) == ["opted_in"]
    assert outcomes(3, ("STOP", ago(10**6))) == ["opted_out"]
    assert outcomes(3, ("START", ago(10**6 - 1))) == ["opted_in"]


@pytest.mark.slow
def test_the_order_of_words_outlasts_a_restore(gateway, centre, hook):
    centre.publish(event("a", phoneNumber=number(1)))
    centre.expect("a", "sent", "scheduled")
    backup = dump(centre)
    for patient, text in ((1, "1"), (2, "STOP"), (3, "START"), (4, "STOP"), (5, "START")):
        write(gateway, patient, text, writtenAt=iso(ago(1)))
    until_equal(lambda: centre.sql("SELECT DISTINCT published_at > 0 FROM journal"), [(1,)])
    centre.roles.stop()
    load(centre, backup)

    centre.start("web", port=centre.port)
    write(gateway, 4, "START", writtenAt=iso(ago(2)))
    write(gateway, 5, "STOP", writtenAt=iso(ago(2)))
    centre.cli("restored")
    for patient, text in ((1, "2"), (2, "START"), (3, "STOP")):
        write(gateway, patient, text, writtenAt=iso(ago(2)))
    assert opted_out(centre) == {number(2), number(4)}
    assert centre.states("a") == ["sent", "scheduled"]
