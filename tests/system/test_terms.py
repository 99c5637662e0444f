"""The centre's terms, as seen by a site whose heartbeats the test writes."""
import base64
import hashlib
import json

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from harness.basics import iso, now, until, until_equal


class Agent:
    def __init__(self, centre, tenant="clinic"):
        self.centre = centre
        self.tenant = tenant
        self.key = base64.b64decode(centre.agent_setting(tenant, "sealing_key"))
        self.beats = 0

    def beat(self, **fields):
        """Returns once the centre has heard it, and has sent whatever it called for."""
        self.beats += 1
        body = {"schemaVersion": 1, "agentId": "a", "runId": "r", "version": f"v{self.beats}",
                "keyId": hashlib.sha256(self.key).hexdigest()[:16], "timestamp": iso(now()),
                "intervalMs": 60000, **fields}
        self.centre.publish(body, tenant=self.tenant, kind="HEARTBEAT")
        until_equal(lambda: self.centre.sql(
            "SELECT JSON_VALUE(heartbeat, '$.version'), terms_wanted FROM site"
            " WHERE tenant_id = %s", self.tenant), [(body["version"], 0)])

    def commands(self):
        """Takes and opens all that waits for it."""
        opened = []
        with self.centre.connect() as connection:
            channel = connection.channel()
            while body := channel.basic_get(f"commands.{self.tenant}", auto_ack=True)[2]:
                context = f"CWS1 appointment.{self.tenant}.CANCEL".encode()
                opened.append(AESGCM(self.key).decrypt(body[12:24], body[24:], context))
        return opened

    def take_terms(self):
        """Gives the one command that waits, and its id."""
        [plain] = self.commands()
        return json.loads(plain), hashlib.sha256(plain).hexdigest()[:32]


def test_terms_follow_the_settings_and_never_pile_up(running):
    centre, agent = running.quick, Agent(running)
    agent.beat(termsId="none")
    terms, first = agent.take_terms()
    assert terms == {"schemaVersion": 1, "command": "terms", "newSite": True, "missingDays": 0,
                     "encounterTypes": []}

    # A site that refuses them is asked again only after a wait.
    agent.beat(termsId="none")
    assert agent.commands() == []
    centre.sql("UPDATE site SET terms_sent_at = terms_sent_at - 300e6")
    agent.beat(termsId="none")
    assert agent.take_terms()[1] == first
    agent.beat(termsId=first)
    assert agent.commands() == []

    centre.cli("programme", "add", "art", "--encounters=Refill, ART Card")
    centre.cli("programme", "add", "tb", "--encounters=TB,Refill")
    centre.cli("programme", "add", "unused", "--encounters=Other")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = art, TB = tb", "--keep-missing=36h")
    agent.beat(termsId=first)
    # The site has not read those, so newer ones wait until it has.
    centre.cli("tenant", "set", "clinic", "--keep-missing=90d")
    agent.beat(termsId=first)
    terms, second = agent.take_terms()
    assert (terms["missingDays"], terms["encounterTypes"]) == (2, ["ART Card", "Refill", "TB"])
    agent.beat(termsId=second)
    assert agent.take_terms()[0]["missingDays"] == 90


def test_a_site_that_ran_an_older_agent_is_never_new(running):
    agent = Agent(running)
    agent.beat()
    assert agent.commands() == []
    for state_folder in ("a", "b"):
        agent.beat(termsId="none", agentId=state_folder)
        assert agent.take_terms()[0]["newSite"] is False


def test_an_upgrade_marks_the_sites_that_were_heard(running):
    centre = running.quick
    centre.add_tenant("unheard")
    heard = Agent(running)
    heard.beat(termsId="none")
    until(heard.commands)
    running.roles.stop()
    centre.sql("UPDATE clinicwire SET schema_version = 31")
    centre.cli("init")
    running.start()
    for agent, is_new in ((heard, False), (Agent(running, "unheard"), True)):
        agent.beat(termsId="none")
        assert agent.take_terms()[0]["newSite"] is is_new


def test_encounter_types_that_terms_cannot_hold_are_refused(centre):
    def types(prefix, count):
        return "--encounters=" + ",".join(f"{prefix}{number}" for number in range(count))

    centre.quick.add_tenant()
    assert "at most 50" in centre.refusal("programme", "add", "a", types("a", 51), status=2)
    assert "by its uuid" in centre.refusal("programme", "add", "a", types("a" * 64, 1), status=2)
    for name, count in (("a", 30), ("b", 20), ("c", 1)):
        centre.quick.cli("programme", "add", name, types(name, count))
    centre.quick.cli("tenant", "set", "clinic", "--programmes=A = a, B = b")
    for change in (("programme", "set", "b", types("b", 21)),
                   ("tenant", "set", "clinic", "--programmes=A = a, B = b, C = c")):
        assert "clinic would name 51 encounter types" in centre.refusal(*change, status=2)
