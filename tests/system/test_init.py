"""Setting the centre up, on servers that others may use too, and getting it back."""
import pty
import re
import subprocess

import pytest

from harness.basics import ROOT, SANITIZED, ahead, free_port, until, until_equal
from harness.centre import event
from harness.programs import ENVIRONMENT, json_lines, run
from harness.servers import query
from harness.site import Site

ALL = dict.fromkeys(["configure", "write", "read"], ".*")


@pytest.fixture
def in_use(blank_centre):
    """Its external vhost is there already."""
    blank_centre.servers.api("external", f"vhosts/{blank_centre.name}", {}, "PUT")
    return blank_centre


def test_init_repeats_and_gives_every_queue_its_policy(centre):
    centre.add_tenant()
    key = centre.key_file.read_text()
    centre.cli("init")
    assert centre.key_file.read_text() == key
    assert centre.key_file.stat().st_mode & 0o777 == 0o600
    assert centre.agent_config("clinic").stat().st_mode & 0o777 == 0o600
    for broker in ("external", "internal"):
        policies = centre.servers.api(broker, f"policies/{centre.name}")
        for queue in centre.servers.api(broker, f"queues/{centre.name}"):
            [policy] = [each for each in policies if re.search(each["pattern"], queue["name"])]
            assert queue["type"] == "quorum"
            assert {"delivery-limit", "dead-letter-exchange"} <= set(policy["definition"])
        assert not any(re.search(each["pattern"], "someones.queue") for each in policies)
    assert all(finding["result"] != "failed" for finding in centre.rows("check"))


def test_init_counts_its_migrations_on_a_terminal(blank_centre):
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as errors:
        subprocess.run(blank_centre.command("init"), stdout=subprocess.DEVNULL, stderr=errors,
                       env=ENVIRONMENT, check=True)
        assert re.search(rb"Migration: 1 of \d+", shown.read(4096))


def test_check_warns_of_a_node_that_is_passed_over(centre):
    centre.add_tenant()
    dead = f"127.0.0.1:{free_port()}"

    def warned_of(findings):
        return [finding["check"] for finding in findings
                if finding["result"] == "warning" and dead in str(finding)]

    site_urls = f"{centre.agent_setting('clinic', 'broker_url')}, amqp://clinic:none@{dead}"
    command = Site(centre, files=None).command("check", "--json", broker_url=site_urls)
    assert warned_of(json_lines(run(command).stdout)) == ["broker node"]
    centre.env = {"CLINICWIRE_INTERNAL_BROKER_URL":
                  f"amqp://admin:none@{dead}, {centre.servers.amqp_url('internal', centre.name)}"}
    assert warned_of(centre.rows("check")) == ["internal broker node"]


@pytest.mark.slow
def test_check_warns_of_a_broker_with_too_few_open_files_for_its_sites(blank_centre, hook):
    centre, servers = blank_centre, blank_centre.servers

    def warnings():
        return [each["detail"] for each in centre.rows("check") if each["check"] == "open files"]

    run(["prlimit", "--nofile=512", ROOT / "deploy/servers", "start", servers.folder, "spare"])
    try:
        centre.env = {
            "CLINICWIRE_EXTERNAL_BROKER_URL": servers.amqp_url("spare", centre.name),
            "CLINICWIRE_EXTERNAL_ADMIN_URL":
                f"https://admin:{servers.password}@localhost:{servers.port('spare_admin')}"}
        centre.cli("init")
        centre.add_provider("hook", "webhook", url=hook.url)
        until(lambda: "fd_total" in servers.api("spare", "nodes")[0])
        centre.add_tenant("first")
        centre.add_tenant("second")
        assert warnings() == []
        centre.add_tenant("third")
        [warning] = warnings()
        assert "may open 512, and 3 sites need 515" in warning
    finally:
        servers.control("kill", "spare")


@pytest.mark.parametrize("queue", ["appointment.inbound", "commands.billing"])
def test_init_names_a_strangers_queue_and_leaves_it_alone(in_use, queue):
    with in_use.connect() as connection:
        channel = connection.channel()
        channel.queue_declare(queue, durable=True)
        channel.basic_publish("", queue, "theirs")
    said = in_use.refusal("init")
    assert queue in said and "vhost of its own" in said
    assert in_use.depth("external", queue) == 1
    assert in_use.servers.api("external", f"policies/{in_use.name}") == []


def test_init_names_a_missing_right(in_use):
    in_use.servers.api("external", f"permissions/{in_use.name}/admin", {**ALL, "configure": "^$"},
                       "PUT")
    assert "rabbitmqctl set_permissions" in in_use.refusal("init")


def test_tenant_add_refuses_a_user_that_it_did_not_create(centre):
    centre.servers.api("external", "users/billing", {"password": "theirs", "tags": ""}, "PUT")
    before = centre.servers.api("external", "users/billing")
    with pytest.raises(AssertionError, match="did not create"):
        centre.add_tenant("billing")
    assert centre.servers.api("external", "users/billing") == before
    assert centre.rows("tenant", "list") == []


def test_a_tenant_add_that_failed_half_way_can_be_finished(centre):
    with pytest.raises(AssertionError, match="run the same command again"):
        centre.add_tenant(agent_config=centre.folder / "no-such-folder/clinic.ini")
    centre.add_tenant()
    centre.publish(event("a"))
    with pytest.raises(AssertionError, match="exists"):
        centre.add_tenant()


def test_a_role_on_the_wrong_schema_says_what_to_run(blank_centre):
    assert "clinicwire init" in blank_centre.refusal("run")
    blank_centre.cli("init")
    blank_centre.sql("UPDATE clinicwire SET schema_version = 99")
    assert "upgrade" in blank_centre.refusal("run")
    assert "upgrade" in blank_centre.refusal("init")


@pytest.mark.slow
def test_blank_brokers_are_rebuilt_by_init(centre, hook):
    centre.add_tenant()
    site = Site(centre)
    site.openmrs.book("queued")
    roles = centre.start("inbound", "scheduler")
    site.start()
    centre.expect("queued", "queued", "scheduled")
    roles.stop()
    site.openmrs.book("on-the-broker")
    until(lambda: site.agent.log.count("outbox.confirmed") == 2)
    centre.servers.control("wipe", "external", "internal")
    centre.servers.control("start")
    centre.cli("init")
    centre.start()
    site.expect_agreement()
    assert {each["appointmentUuid"] for each in hook.expect(2)} == {"queued", "on-the-broker"}


@pytest.mark.slow
def test_after_a_restore_nobody_is_reminded_twice(site, hook):
    centre = site.centre
    client = f"--defaults-file={centre.servers.folder}/client.cnf"
    site.openmrs.book("moved-since")
    site.start()
    centre.expect("moved-since", "sent", "scheduled")
    centre.cli("provider", "pause", "hook")
    site.openmrs.book("in-backup")
    site.openmrs.book("cancelled-since", ahead(days=3))
    site.expect_agreement()
    backup = run(["mariadb-dump", client, "--single-transaction", "--hex-blob", centre.name]).stdout
    centre.cli("provider", "resume", "hook")
    site.openmrs.book("booked-since")
    site.openmrs.edit("cancelled-since", status="Cancelled")
    site.openmrs.edit("moved-since", start_date_time=site.openmrs.wall(ahead(days=4)))
    hook.expect(4)
    centre.roles.stop()
    site.openmrs.edit("moved-since", end_date_time=site.openmrs.wall(ahead(days=5)))

    query(centre.servers.sql(), f"DROP DATABASE {centre.name}; CREATE DATABASE {centre.name}")
    run(["mariadb", client, centre.name], input=backup)
    assert "1 messages may have been sent" in centre.cli("restored")
    centre.cli("provider", "resume", "hook")
    centre.start()
    site.openmrs.book("booked-after")
    site.expect_agreement()
    centre.expect("in-backup", "unknown restored", "scheduled")
    centre.expect("booked-since", "unknown restored", "scheduled")
    until_equal(lambda: centre.states("booked-after")[0] in ("sent", "unknown restored"), True)
    centre.settle()
    assert hook.repeated() == []


@pytest.mark.slow
@pytest.mark.parametrize("program", ["clinicwire", "clinicwire-agent"])
def test_every_command_has_help_with_an_example(program):
    path = SANITIZED / program
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", run([path, "--version"]).stdout)
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", run([path, "--help"]).stdout, re.M)
    assert "run" in commands
    for command in commands:
        assert f"Example:\n  {program} {command}" in run([path, *command.split(), "--help"]).stdout
    run([path, "frobnicate"], status=2)
    run([path, "run", "--frobnicate"], status=2)


def test_an_unknown_setting_is_an_error_with_its_line(tmp_path):
    config = tmp_path / "clinicwire.ini"
    config.write_text("# a comment\n\ndatabse_url = x\n")
    said = run([SANITIZED / "clinicwire", "status", "--config", config], status=1).stderr
    assert "line 3" in said and "databse_url" in said


def test_check_warns_of_a_database_that_could_lose_a_commit(centre):
    def verdicts():
        return [(each["result"], each["detail"]) for each in centre.rows("check")
                if each["check"] == "durability"]

    assert [result for result, _ in verdicts()] == ["ok"]
    centre.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 2")
    try:
        [(result, detail)] = verdicts()
    finally:
        centre.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
    assert result == "warning" and "innodb_flush_log_at_trx_commit" in detail


def test_https_trusts_the_cas_that_the_environment_names(centre):
    centre.config.write_text(re.sub(r"ca_file = .*", "", centre.config.read_text()))
    centre.env = {"SSL_CERT_FILE": str(centre.servers.ca_file)}
    assert [each["result"] for each in centre.rows("check")
            if "management" in each["check"]] == ["ok", "ok"]


def test_check_names_a_management_api_that_is_down_once(centre):
    centre.env = {"CLINICWIRE_EXTERNAL_ADMIN_URL": f"http://admin:secret@127.0.0.1:{free_port()}"}
    said = json_lines(centre.cli("check", "--json", status=1))
    assert [each["check"] for each in said if each["result"] != "ok"
            and re.search("management|shards", each["check"])] == ["external management API"]
