"""The files in deploy/monitoring, against promtool and the real metrics."""
import json
import re

import pytest
import yaml

from harness.basics import OPTIMISED, ROOT, until, until_equal
from harness.centre import event
from harness.programs import http, run
from harness.site import Site

FOLDER = ROOT / "deploy/monitoring"
RULES = {rule["alert"]: rule
         for rule in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]}
# For each alert: a series, values that must fire it within two hours, and values that must not.
CASES = {
    "SiteSilent": ('clinicwire_site_silent_seconds{tenant="a"}', "9000+60x120", "0+60x120"),
    "MessagesHeld": ('clinicwire_hold_seconds{cause="clock"}', "0+1x120", "30x120"),
    "SiteOutOfStep": ('clinicwire_site_out_of_step{tenant="a"}', "1x120", "0x110 1x10"),
    "ExclusionUnmatched": ("clinicwire_unmatched_exclusions", "1x120", "0x120"),
    "TimesInDoubt": ('clinicwire_site_times_in_doubt{tenant="a"}', "1x120", "0x118 1 1"),
    "SharedPhone": ("clinicwire_shared_phones", "1x120", "0x120"),
    "SiteBacklogGrowing": ('clinicwire_site_backlog_events{tenant="a"}', "0+9x120", "9000-9x120"),
    "QueueBacklogGrowing": ('rabbitmq_detailed_queue_messages_ready{queue="a"}', "0+99x120",
                            "1500x120"),
    "DeadLetters": ("clinicwire_dead_letters", "1x120", "0x120"),
    "ProviderFailing": ('clinicwire_provider_up{provider="a"}', "0x120", "1x118 0 0"),
    "KafkaBehind": ('clinicwire_kafka_lag{topic="a"}', "5x120", "0x118 5 5"),
    "KafkaUnreadable": ('clinicwire_kafka_up{topic="a"}', "1x100", "1x118 0 0"),
    "RemindersLate": ("clinicwire_messages_overdue", "5x120", "0x115 5x5"),
    "CertificateExpiring": ('clinicwire_certificate_expiry_timestamp_seconds{subject="a"}',
                            "864000x120", "8640000x120"),
    "SetAside": ('clinicwire_set_aside{kind="tenants"}', "1x120", "0x120"),
    "ServiceUnmapped": ("clinicwire_services_unmapped", "1x120", "0x120"),
    "RejectedOverQuota": ("clinicwire_rejected_over_quota", "0x100 7x20", "7x120"),
    "CentreDown": ("clinicwire_messages_overdue", "0x60", "0x120"),
    "CriticalResultUnanswered": ("clinicwire_alerts_unacknowledged", "1x120", "0x110 1x10"),
    "SummariesWaiting": ("clinicwire_discharges_waiting", "1x120", "0x120"),
}


@pytest.mark.parametrize("name", RULES)
@pytest.mark.slow
def test_an_alert_fires_when_it_should_and_has_a_runbook_entry(name, tmp_path):
    series, bad, good = CASES[name]
    firing = f'count(ALERTS{{alertname="{name}", alertstate="firing"}}) or vector(0)'
    tests = [{"interval": "1m", "input_series": [{"series": series, "values": values}],
              "promql_expr_test": [{"expr": firing, "eval_time": "2h",
                                    "exp_samples": [{"labels": "{}", "value": count}]}]}
             for values, count in ((bad, 1), (good, 0))]
    (tmp_path / "test.yml").write_text(
        yaml.safe_dump({"rule_files": [str(FOLDER / "alerts.yml")], "tests": tests}))
    run(["promtool", "test", "rules", tmp_path / "test.yml"])
    assert f"\n## {name}\n" in (ROOT / "docs/runbook.md").read_text()


@pytest.mark.slow
def test_every_query_is_valid_and_names_only_real_metrics(gateway, centre, hook):
    run(["promtool", "check", "config", "--syntax-only", FOLDER / "prometheus.yml"])
    panels = json.loads((FOLDER / "grafana.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    recording = centre.folder / "panels.yml"
    recording.write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": [
        {"record": f"panel_{number}", "expr": query} for number, query in enumerate(queries)]}]}))
    run(["promtool", "check", "rules", recording])

    centre.cli("tenant", "set", "clinic", "--monthly-budget=100")
    Site(centre).start()
    centre.publish(event("a"))
    gateway.receipt(hook.expect(1)[0], "delivered")
    run(["promtool", "check", "metrics"], input=http(f"{centre.url}/metrics")[1])

    def missing():
        broker = f"http://127.0.0.1:{centre.servers.port('internal_metrics')}/metrics"
        text = "".join(http(url)[1] for url in (
            f"{centre.url}/metrics", broker, f"{broker}/detailed?family=queue_coarse_metrics"))
        asked = " ".join(queries + [rule["expr"] for rule in RULES.values()])
        return (set(re.findall(r"\b(?:clinicwire|rabbitmq|escalations)_\w+", asked))
                - set(re.findall(r"^\w+", text, re.M)))
    # test_kafka.py has these, since they need a broker.
    until_equal(missing, {"clinicwire_kafka_lag", "clinicwire_kafka_up"})


def test_every_role_has_metrics_of_its_own(centre):
    for role in ("inbound", "scheduler", "worker", "web", "clinical"):
        daemon = centre.start(role)
        until(lambda: 'clinicwire_dependency_up{name="database"' in http(
            f"{daemon.url}/metrics")[1])
        assert http(f"{daemon.url}/")[0] == (200 if role == "web" else 404)


def test_the_settings_reference_is_true():
    assert (ROOT / "docs/settings.md").read_text() == run(
        [ROOT / "deploy/manual", "settings", OPTIMISED]).stdout
