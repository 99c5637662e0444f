"""What a command, a page or an idle role reads must not grow with rows that it does not show."""
import json
import re
import shlex

import pytest

from harness.basics import day, now, until, until_equal
from harness.bulk_rows import add_current_visits, add_history, add_work_elsewhere
from harness.clinic import fill_the_other_lists
from harness.programs import http
from harness.site import Site

pytestmark = pytest.mark.slow

ADDED = 40_000
# Enough of every kind of row that a list with a limit is full before any more are added.
AT_FIRST = 8_400
# For the rows that a round of commands itself leaves. The rarest kind of added row has 1,000.
ALLOWANCE = 150
# A role's turns are not quite the same in number from one round to the next.
ALLOWANCE_OF_ROLES = 900
IDLE_COMMITS = 400
ROUNDS = 2

QUERIES = {
    "timeline": ["appointment=told"],
    "attendance": ["by=month", "since={month}"],
    **{route: ["", "all=true"] for route in ("replies", "threads", "alerts", "overdue")},
    **{route: ["", "order=newest"] for route in ("dead-letters", "rejected")},
    "unreached": ["", "state=failed"],
}
OF_ONE_CLINIC = {"appointments", "calls", "overdue", "timeline", "announcements"}
KEPT = ["overview", "activity?hours=48", "attendance?by=month", "trials"]
SEARCHES = {"identifier": "MRN-1", "phone": "0700000001", "name": "Patient"}

# In order, since some undo others.
COMMANDS = """
init
status
check
holds
holds release {hold} --dry-run
phones
provider add spare --type=file --set=path={folder}/sent
provider list
provider show hook
provider set spare --set=rate=20
provider test spare --to=+254700000009
provider pause spare
provider resume spare
provider remove spare
tenant add spare --timezone=UTC --region=KE --provider=hook --agent-config={folder}/spare{round}
tenant remove spare --yes
tenant export --csv
tenant list
tenant show clinic
tenant apply {folder}/tenants.csv --yes
tenant set clinic --name=Clinic{round}
tenant config clinic --agent-config={folder}/config{round}
tenant rotate other --agent-config={folder}/rotated{round}
tenant rotate other --finish --force
tenant resync clinic
programme add spare
programme list
programme show a
programme set spare --remind=2d
programme remove spare
appointments --limit=3
appointments --tenant=clinic --limit=3
messages --since=1h
messages --since=1h --csv
messages --since=1h --tenant=clinic --provider=hook
messages --since=24h --state=failed,unknown
messages --state=scheduled
messages --tenant=clinic --limit=3
messages resend --since=1h --state=unknown --yes
announce --tenant=clinic --on={day} --text=Closed --yes
announce list --tenant=clinic
announce withdraw {announcement} --yes
why told
why --tenant=clinic --phone=0700000001
why --tenant=clinic --patient=MRN-1
preview --tenant=clinic
replies
replies --all --limit=3
replies --all --limit=3 --tenant=clinic
replies close {reply}
optout list
optout list --tenant=clinic
optout list --doubtful
optout add --tenant=clinic --phone=0700000001
optout lift --tenant=clinic --phone=0700000001
report --month={month}
report --month={month} --tenant=clinic
report --month={month} --group=west
report attendance
report attendance --month={month}
report attendance --trial=first
overdue --tenant=clinic
call absent --tenant=clinic --outcome=no_answer
phones wrong --tenant=clinic --phone=0700000001 --dry-run
patient show --tenant=clinic --patient=MRN-1
patient export --tenant=clinic --patient=MRN-1
trial list
alerts
alerts --all --limit=3
alerts ack a
discharges --limit=3
findings
findings --all --limit=3
import {folder}/sync{round}
imports --limit=3
rejected list
rejected show {rejected}
rejected replay --tenant=clinic
rejected discard {rejected} --yes
dlq list
dlq replay --tenant=other --yes
forget --tenant=clinic --patient=MRN-gone-{round} --yes
people invite Spare --tenants=clinic
people import {folder}/people.csv --dry-run
people set Spare --programmes=a
people list
people remove Spare
token add spare --tenant=clinic
token set spare --programmes=a
token list
token revoke spare
key rotate
key status
audit --limit=3
audit --tenant=clinic --limit=3
""".strip().splitlines()
# Each plans again every appointment that has its details.
REPLANNING = """
phones allow --tenant=clinic --phone=070000008{round}
tenant set clinic --notice-delay={round}s
tenant pause clinic
tenant resume clinic
programme set a --remind={round}d
trial start trial{round} --programme=b --arms=b,c --yes
trial stop trial{round}
restored
""".strip().splitlines()
# `run` is measured as the roles. With no period or limit, `appointments`, `messages`, `report`,
# `audit` and the lists with `--all` answer with everything, so each is given one above.
# `broker save` closes the brokers, and reads them and not the database.
NOT_A_CASE = {"run", "broker save"}
ABOUT_ALL_WITH_DETAILS = {
    "tenant show clinic": "counts each service's appointments",
    "report attendance": "adds up every month",
    "report attendance --trial=first": "a trial is reported whole",
    "attendance?by=month": "adds up every month",
    "trials?": "a trial is reported whole",
    "search by name": "names are sealed, so each is opened",
    "optout list --tenant=clinic": "looks up each patient's number among the centre's STOPs",
    "opt-outs?": "the same",
}


def status(centre, condition):
    return int(centre.sql("SELECT sum(variable_value) FROM information_schema.global_status"
                          f" WHERE variable_name RLIKE '^({condition})$'")[0][0])


def rows_read(centre, work):
    """With the index entries that the storage engine looked at, and kept to itself."""
    counters = "HANDLER_READ_.*|HANDLER_ICP_ATTEMPTS"
    before = status(centre, counters)
    work()
    return status(centre, counters) - before


def run_only(centre, *roles, **settings):
    centre.stop_daemons()
    centre.daemons.clear()
    if roles:
        port = centre.port if "web" in roles else None
        return centre.start(*roles, port=port, **settings)


@pytest.fixture
def full(busy, gateway):
    """With no role running. It has the optimised build, since only the database is watched."""
    centre = busy
    centre.build = centre.quick.build
    fill_the_other_lists(centre)
    centre.cli("tenant", "set", "clinic", "--clinical=paging,reconciliation,sync")
    centre.cli("programme", "add", "c")
    centre.cli("programme", "set", "a", "--private=yes")
    site = Site(centre)
    for number in range(1, ROUNDS + 1):
        gateway.reply(f"Question {number}")
        centre.publish(f"not json {number}".encode())
        site.cli("export", centre.folder / f"sync{number}")
    until(lambda: len(centre.rows("rejected", "list")) > ROUNDS + 1)
    (centre.folder / "people.csv").write_text("name,tenants\nAnother,clinic\n")
    (centre.folder / "tenants.csv").write_text("id,name\nclinic,Applied\n")
    run_only(centre)
    return centre


def count_pages(centre, clinic=None):
    counts = {}
    paths = json.loads(http(f"{centre.url}/openapi.json")[1])["paths"]
    for route, role in [(path[1:], item["get"]["x-role"])
                        for path, item in paths.items() if "get" in item]:
        if role == "operator" if clinic else route in OF_ONE_CLINIC:
            continue
        # A private programme is hidden from the desk, which adds to most of its queries.
        token = centre.staff if clinic and role == "desk" else centre.operator
        for query in QUERIES.get(route, [""]):
            path = f"{route}?{query.format(month=f'{now():%Y-%m}')}"
            path += f"&tenant={clinic}" if clinic else ""
            counts[path] = rows_read(centre, lambda: centre.api(token, path))
    return counts


def count_clinics_pages(centre):
    counts = count_pages(centre, "clinic")
    for way, text in SEARCHES.items():
        counts[f"search by {way}"] = rows_read(
            centre, lambda: centre.api(centre.staff, "search", {"text": text}))
    return counts


def count_commands(centre, lines, number):
    lookups = {
        "hold": lambda: centre.rows("holds")[0]["id"],
        "reply": lambda: centre.rows("replies")[0]["id"],
        "rejected": lambda: centre.rows("rejected", "list")[0]["id"],
        "announcement": lambda: centre.sql(
            "SELECT id FROM announcement ORDER BY announced_at DESC")[0][0],
    }
    centre.sql("REPLACE INTO hold (tenant_id, cause, id, since)"
               " VALUES ('other', 'two_agents', 'b', 0)")
    counts = {}
    for line in lines:
        ids = {name: find() for name, find in lookups.items() if f"{{{name}}}" in line}
        words = shlex.split(line.format(folder=centre.folder, round=number, day=f"{day(3):%F}",
                                        month=f"{now():%Y-%m}", **ids))
        counts[line] = rows_read(centre, lambda: centre.cli(*words))
    return counts


def scrape(daemon):
    text = http(f"{daemon.url}/metrics")[1]
    return {name: float(value) for name, value in re.findall(r"^(\w+) (\S+)$", text, re.M)}


def until_counted(centre):
    until_equal(lambda: centre.sql("SELECT count(*) FROM kept_figure"), [(len(KEPT),)])


def count_roles(centre, **settings):
    def idle():
        last = status(centre, "COM_COMMIT") + IDLE_COMMITS
        until(lambda: status(centre, "COM_COMMIT") >= last)

    def resync():
        centre.cli("tenant", "resync", "clinic")
        until_equal(lambda: centre.sql("SELECT sum(resync_wanted) FROM site"), [(0,)])

    roles = run_only(centre, "inbound", "scheduler", "worker", "web", "clinical",
                     reconcile_interval="1s", **settings)
    until_equal(lambda: centre.sql("SELECT count(replan_after) FROM tenant"), [(0,)])
    # `key rotate` leaves the scheduler every row to reseal, once.
    until(lambda: "is done" in centre.cli("key", "status"), timeout=300)
    until_counted(centre)
    idle()
    return {"roles: idle": rows_read(centre, idle), "roles: resync": rows_read(centre, resync),
            "roles: /metrics": rows_read(centre, lambda: scrape(roles)["clinicwire_dead_letters"])}


def count_everything(centre, number, erased):
    # What a scheduler has counted would hide what counting it takes.
    centre.sql("DELETE FROM kept_figure")
    run_only(centre, "web")
    counts = {**count_clinics_pages(centre), **count_pages(centre)}
    run_only(centre)
    counts |= count_commands(centre, COMMANDS + (REPLANNING if erased else []), number)
    counts |= count_roles(centre, **({} if erased else {"detail_retention": "365d"}))
    run_only(centre)
    return counts


def grown(before, after):
    return {name: (before[name], after[name]) for name in before if after[name] - before[name]
            > (ALLOWANCE_OF_ROLES if name.startswith("roles: ") else ALLOWANCE)}


def test_every_command_is_counted(blank_centre):
    names = set(re.findall(r"^  (\w+(?: \w+)?)  ", blank_centre.quick.cli("--help"), re.M))
    counted = {max((name for name in names if f"{line} ".startswith(f"{name} ")), key=len)
               for line in COMMANDS + REPLANNING}
    assert names - counted == NOT_A_CASE


@pytest.mark.parametrize("erased", [True, False], ids=["erased", "with_details"])
def test_old_appointments_add_nothing_to_what_is_read(full, erased):
    add_history(full, AT_FIRST, erased)
    before = count_everything(full, 1, erased)
    add_history(full, ADDED, erased)
    after = count_everything(full, 2, erased)
    assert {name: counts for name, counts in grown(before, after).items()
            if erased or name.removesuffix("&tenant=clinic") not in ABOUT_ALL_WITH_DETAILS} == {}


def test_a_clinics_pages_read_nothing_of_other_clinics(full):
    run_only(full, "web")
    before = count_clinics_pages(full)
    add_work_elsewhere(full, ADDED)
    assert grown(before, count_clinics_pages(full)) == {}


def kept_answers(centre):
    """Each without the time that it was counted, and then those times."""
    answers = [centre.api(centre.operator, path) for path in KEPT]
    answers[0] = answers[0]["totals"]
    return answers, [answer.pop("countedAt") for answer in answers]


def test_a_large_centres_figures_are_counted_ahead_and_are_not_shown_once_old(full):
    def count_again():
        full.sql("DELETE FROM kept_figure")
        run_only(full, "scheduler", "web")
        until_counted(full)
        run_only(full, "web")

    def count():
        return {path: rows_read(full, lambda: full.api(full.operator, path)) for path in KEPT}

    count_again()
    assert kept_answers(full)[1] == [None] * len(KEPT)
    before = count()

    add_current_visits(full, ADDED)
    count_again()
    assert grown(before, count()) == {}
    kept, times = kept_answers(full)
    assert all(times)
    assert [(kept[0]["waiting"],)] == full.sql(
        "SELECT count(*) FROM message WHERE state IN ('scheduled', 'queued')")

    full.sql("DELETE FROM message WHERE tenant_id = 'other' AND state = 'scheduled' LIMIT 7")
    full.sql("UPDATE kept_figure SET lasts = 3600e6")
    roles = run_only(full, "scheduler", "web")
    assert kept_answers(full)[0] == kept
    assert scrape(roles)["clinicwire_messages_waiting"] == kept[0]["waiting"]

    run_only(full, "web")
    full.sql("UPDATE kept_figure SET counted_at = counted_at - lasts - 121e6")
    fresh, times = kept_answers(full)
    assert times == [None] * len(KEPT)
    assert fresh[0]["waiting"] == kept[0]["waiting"] - 7
    assert fresh[2:] == kept[2:]
