"""`broker save`, and the `init` that follows it. test_crossing.py has a real upgrade of Debian."""
import base64
import itertools
import re
import subprocess

import pika
import pytest

from harness.basics import until, until_equal
from harness.centre import event
from harness.peers import Link
from harness.site import Site

pytestmark = pytest.mark.slow

BROKERS = ("external", "internal")
NOT_TEXT = bytes(range(256))


def listed(centre, broker, kind):
    found = centre.servers.api(broker, f"{kind}/{centre.name}?disable_stats=true")
    return sorted(each["name"] for each in found)


def contents(centre):
    """Every queue's messages, which stay where they are. Order counts on the external broker."""
    found = {}
    for broker in BROKERS:
        with centre.connect(broker) as connection:
            for queue in listed(centre, broker, "queues"):
                channel = connection.channel()
                channel.basic_qos(prefetch_count=65535)
                depth = channel.queue_declare(queue, passive=True).method.message_count
                found[broker, queue] = [
                    (delivery.routing_key, body)
                    for delivery, _, body in itertools.islice(channel.consume(queue), depth)]
                if broker == "internal":
                    found[broker, queue].sort()
    return found


def fill_every_queue(centre):
    """Two of the three are alike, and must stay two."""
    for broker in BROKERS:
        with centre.connect(broker) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            for queue in listed(centre, broker, "queues"):
                for body in (NOT_TEXT, b"", NOT_TEXT):
                    channel.basic_publish("", queue, body, mandatory=True)


def replace_brokers(centre, *brokers):
    for broker in brokers or BROKERS:
        centre.servers.api(broker, f"vhosts/{centre.name}", method="DELETE")
        centre.servers.api(broker, "users/clinic", method="DELETE")


def saved_file(centre):
    return centre.folder / "saved-queues"


@pytest.fixture
def filled(centre):
    """Gives what the brokers hold."""
    for tenant in ("clinic", "second"):
        centre.quick.add_tenant(tenant)
        centre.publish(event("a", patientName="Wanjiru"), event("b"), tenant=tenant)
    fill_every_queue(centre)
    return contents(centre)


@pytest.mark.parametrize("replaced", [("external",), ("internal",)])
def test_every_queue_comes_back_as_it_was(centre, filled, replaced):
    exchanges = listed(centre, "external", "exchanges")
    assert f"Saved {sum(map(len, filled.values()))} messages" in centre.cli("broker", "save")
    with pytest.raises(pika.exceptions.AMQPConnectionError):
        centre.publish(event("too-late"))
    saved = saved_file(centre).read_bytes()
    assert "already" in centre.cli("broker", "save")
    replace_brokers(centre, *replaced)
    assert "clinicwire init" in centre.refusal("broker", "save")
    assert saved_file(centre).read_bytes() == saved

    lost = sum(len(messages) for (broker, _), messages in filled.items() if broker in replaced)
    assert f" {lost} put back" in centre.cli("init")
    assert contents(centre) == filled
    assert listed(centre, "external", "exchanges") == exchanges
    assert not saved_file(centre).exists()
    centre.publish(event("with-the-old-login"))


def test_the_file_is_sealed_and_damage_to_it_is_refused(centre, filled):
    centre.cli("broker", "save")
    replace_brokers(centre)
    whole = saved_file(centre).read_bytes()
    first, *lines = whole.splitlines(keepends=True)
    assert saved_file(centre).stat().st_mode & 0o777 == 0o600
    assert not any(word in base64.b64decode(line)
                   for line in lines for word in (b"Wanjiru", b"queue", b"body"))
    for changed, words in (([first, *lines[:-1]], "damaged"), ([first, *lines[1:]], "damaged"),
                           ([], "damaged"), ([first.replace(b" 1 ", b" 2 "), *lines], "newer")):
        saved_file(centre).write_bytes(b"".join(changed))
        assert words in centre.refusal("init")
    saved_file(centre).unlink()
    assert "saved-queues is not here" in centre.refusal("init")
    saved_file(centre).write_bytes(whole)
    centre.cli("init")
    assert contents(centre) == filled


def test_a_damaged_file_is_not_vouched_for_and_can_be_given_up(centre, filled):
    centre.cli("broker", "save")
    saved_file(centre).write_bytes(b"")
    assert "damaged" in centre.refusal("broker", "save")
    assert "`broker save` has closed" in centre.cli("check", status=1)
    saved_file(centre).unlink()
    centre.cli("init", "--without-saved-messages")
    centre.cli("init")
    assert contents(centre) == filled


def test_a_save_that_finds_a_role_leaves_the_brokers_open(centre):
    centre.quick.add_tenant()
    with centre.connect("internal"), subprocess.Popen(
            centre.command("broker", "save"), stderr=subprocess.PIPE, text=True) as save:
        def has_ended():
            assert centre.servers.api("internal", f"vhost-limits/{centre.name}") == []
            return save.poll() is not None
        until(has_ended, timeout=120)
        assert save.returncode == 1 and "stop the roles" in save.stderr.read()
    assert list(centre.folder.glob("saved-queues*")) == []
    centre.publish(event("a"))
    assert centre.depth("internal", "notification.queue") == 0


def test_a_tenant_that_is_set_aside_gets_its_login_on_a_blank_broker(centre):
    centre.quick.add_tenant()
    centre.sql("UPDATE tenant SET settings = REPLACE(settings, 'Nairobi', 'Nowhere')")
    assert "set aside" in centre.refusal("status", "--tenant", "clinic")
    replace_brokers(centre)
    centre.cli("init")
    centre.publish(event("a"))
    assert centre.depth("external", "appointment.inbound") == 1


def kill_once(centre, words, has_got_far_enough):
    with subprocess.Popen(centre.command(*words), stdout=subprocess.DEVNULL) as process:
        until(has_got_far_enough)
        process.kill()
    assert process.returncode == -9


def test_both_steps_can_be_killed_and_repeated(centre, closing):
    centre.quick.add_tenant()
    centre.publish(*[event(f"visit-{number}") for number in range(3000)])
    before = contents(centre)
    unfinished = centre.folder / "saved-queues.part"
    kill_once(centre, ["broker", "save"],
              lambda: unfinished.exists() and unfinished.stat().st_size > 0)
    assert len(before["external", "appointment.inbound"]) == 3000
    assert f"Saved {sum(map(len, before.values()))} messages" in centre.cli("broker", "save")
    replace_brokers(centre)

    link = closing(Link(centre.servers.port("external")))
    link.bytes_per_second = 100_000
    url = centre.servers.amqp_url("external", centre.name)
    slow_url = url.replace(f":{link.target}/", f":{link.port}/")
    kill_once(centre, ["init", "--external-broker-url", slow_url], lambda: len(link.sent) > 100_000)
    link.cut()
    put_back = int(re.search(r"(\d+) put back", centre.cli("init"))[1])
    assert 0 < put_back < 3000
    assert contents(centre) == before


def test_a_connected_site_is_cut_off_and_keeps_what_comes_after(centre):
    centre.quick.add_tenant()
    site = Site(centre)
    site.openmrs.book("before")
    site.start()
    until(lambda: "outbox.confirmed" in site.agent.log)
    centre.cli("broker", "save")
    site.openmrs.book("after")
    until(lambda: site.status()["backlog"] == 1)
    replace_brokers(centre)
    centre.cli("init")
    # With no scheduler there is no resync, which would hide a loss.
    centre.start("inbound")
    until_equal(site.at_centre, site.openmrs.live())
