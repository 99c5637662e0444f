"""A trial on 20,000 simulated patients, from OpenMRS's tables to the report."""
import random
from collections import Counter, defaultdict

import pytest

from harness.basics import OPTIMISED, day, until, until_equal
from harness.site import Site

PATIENTS = 20000
# Past the usual retention, so that an arm with no ladder must be kept as long as the others.
DAYS = (-19, -18, -17, -16)
COME = 0.60
RETURN_ANYWAY = 0.08
PLANTED = 0.06
TYPED_AFTER_THE_TEXTS = 0.05
PERSUASIVE = "We have kept a place for you."
SEED = 1
PATIENCE = 600


def set_up(centre, folder):
    centre.cli("provider", "set", "hook", "--set=concurrency=50")
    centre.add_tenant(missed_after="0s")
    centre.cli("programme", "add", "usual")
    for arm, text in (("placebo", "We missed you."), ("persuasive", PERSUASIVE)):
        (folder / "texts.ini").write_text(f"[en]\nmissed = {text}\n")
        centre.cli("programme", "add", arm, "--follow-up=7d",
                   f"--templates-file={folder}/texts.ini")
    centre.cli("tenant", "set", "clinic", "--programmes=General Medicine = usual")
    centre.cli("trial", "start", "words", "--programme=usual", "--arms=usual,placebo,persuasive",
               "--size=6000")
    centre.age_ladders()


def draw_fates(centre):
    """A number for each visit. Each arm draws its own sequence, whoever the key put there."""
    arms = defaultdict(list)
    for uuid, arm in centre.sql("SELECT uuid, arm_key FROM appointment ORDER BY uuid"):
        arms[arm].append(uuid)
    fates = {}
    for number, uuids in enumerate(arms.values()):
        dice = random.Random(f"{SEED} {number}")
        fates.update({uuid: dice.random() for uuid in uuids})
    return fates


def type_in(openmrs, uuids, moment=None):
    """Each came at that moment, or else when booked, and is typed in two days after the booking."""
    openmrs.sql("""INSERT INTO encounter (patient_id, encounter_type, encounter_datetime,
            date_created, uuid)
        SELECT patient_id, %s, COALESCE(%s, start_date_time),
            COALESCE(%s, start_date_time + INTERVAL 2 DAY), UUID()
        FROM patient_appointment WHERE uuid IN %s""", openmrs.encounter_type("Consultation"),
                *[openmrs.wall(moment)] * 2, list(uuids))


def expect_counts(centre, **counts):
    until_equal(lambda: {name: row[name] for row in centre.rows("report", "attendance")
                         for name in counts}, counts, PATIENCE)


@pytest.mark.slow
def test_a_planted_effect_is_found_and_no_other(centre, hook, tmp_path):
    centre = centre.quick
    set_up(centre, tmp_path)
    roles = centre.start()
    site = Site(centre)
    site.build = OPTIMISED
    openmrs = site.openmrs
    site.start(poll_interval="2s")
    until(lambda: centre.site()["visitsReadAt"])
    for offset in DAYS:
        openmrs.book_many(PATIENTS // len(DAYS), day(offset), f"day{offset}")
    expect_counts(centre, unknown=PATIENTS)
    assert hook.messages() == []

    fates = draw_fates(centre)
    came = {uuid for uuid, fate in fates.items() if fate < COME}
    mislaid = {uuid for uuid in came if fates[uuid] < COME * TYPED_AFTER_THE_TEXTS}
    type_in(openmrs, came - mislaid)
    expect_counts(centre, came=len(came - mislaid), unknown=0)
    until_equal(lambda: centre.sql("SELECT count(*) FROM appointment WHERE judge_at = 1"), [(0,)])
    centre.settle(PATIENCE)
    assert centre.site()["entryDelay"] is not None
    texts = {each["appointmentUuid"]: each["text"] for each in hook.messages()}
    assert len(texts) == len(hook.messages()) and not texts.keys() & (came - mislaid)

    roles.stop()
    centre.start()  # It erases what is due as it starts.
    returned = {uuid for uuid in fates.keys() - came
                if fates[uuid] < COME + RETURN_ANYWAY + PLANTED * (texts.get(uuid) == PERSUASIVE)}
    type_in(openmrs, mislaid)
    type_in(openmrs, returned, day(0, 0))
    expect_counts(centre, due=PATIENTS, came=len(came), cameLate=len(returned),
                  returnedAfterText=len(returned & texts.keys()))

    usual, placebo, persuasive = arms = centre.rows("report", "attendance", "--trial=words")
    print(arms, Counter(texts.values()))
    assert sum(arm["due"] for arm in arms) == PATIENTS
    assert (placebo["finding"], persuasive["finding"]) == ("no_clear_difference", "better")
    assert persuasive["low"] < PLANTED < persuasive["high"]
