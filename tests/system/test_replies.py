"""What patients' replies mean, and STOP."""
import pytest

from harness.basics import ahead, now, until, until_equal
from harness.centre import PHONE, event
from harness.gateway import code_in


def remind(centre, hook, uuid, tenant="clinic", **fields):
    centre.publish(event(uuid, **fields), tenant=tenant)
    centre.expect(uuid, "sent", "scheduled")
    return hook.messages(uuid)[0]


def test_a_confirmation_shows_in_why_and_counts_once(gateway, centre, hook):
    assert "Reply 1 to confirm or 2 to cancel" in remind(centre, hook, "a")["text"]
    for _ in range(2):
        assert gateway.reply(" १ ", key="same")["outcome"] == "confirmed"
    assert centre.cli("why", "a").count("the patient will come") == 1
    assert centre.rows("replies") == []


@pytest.mark.slow
def test_a_bare_2_cancels_none_of_several_and_a_code_picks_one(gateway, centre, hook):
    remind(centre, hook, "mother")
    child = remind(centre, hook, "child")
    assert gateway.reply("2")["outcome"] == "ambiguous"
    assert gateway.reply("what?")["outcome"] == "unclear"
    centre.settle()
    assert [message["kind"] for message in hook.messages()] == ["reminder", "reminder", "reply"]
    assert not centre.rows("messages", "--state", "skipped")

    assert gateway.reply(f"2 {code_in(child)}")["appointmentUuid"] == "child"
    assert "skipped cancel_requested" in centre.states("child")
    assert gateway.reply("2")["outcome"] == "ambiguous"
    assert "scheduled" in centre.states("mother")


@pytest.mark.slow
def test_a_reply_that_fits_two_clinics_is_the_operators(gateway, centre, hook):
    centre.add_tenant("other")
    remind(centre, hook, "a")
    remind(centre, hook, "b", tenant="other")
    reply = gateway.reply("2")
    assert (reply["outcome"], reply["tenantId"]) == ("ambiguous", None)
    assert centre.rows("replies", "--tenant", "clinic") == []
    assert "no such reply" in centre.refusal("replies", "close", reply["id"], "--tenant", "clinic")
    assert "replied" not in centre.cli("why", "a")
    centre.cli("replies", "close", reply["id"])
    assert centre.rows("replies") == []


def test_strangers_and_networks_get_no_answer(gateway, centre, hook):
    remind(centre, hook, "a")
    assert gateway.reply("Win airtime! Dial 2", sender="MTN")["outcome"] == "not_a_phone"
    assert gateway.reply("2", sender="+254700000099")["outcome"] == "no_appointment"
    assert centre.states("a") == ["sent", "scheduled"]


def test_a_2_does_not_cancel_a_time_that_the_patient_was_not_told(gateway, centre, hook):
    centre.cli("tenant", "set", "clinic", "--notify-changes", "no")
    remind(centre, hook, "a")
    centre.publish(event("a", ahead(days=9)), kind="UPDATED")
    until(lambda: "skipped rescheduled" in centre.states("a"))
    assert gateway.reply("2")["outcome"] == "changed"
    assert centre.states("a").count("scheduled") == 2


def test_a_2_cancels_none_of_a_days_several_visits(gateway, centre, hook):
    centre.cli("tenant", "set", "clinic", "--remind-at", "00:00", "--remind", "3d")
    start = ahead(days=2)
    centre.publish(event("a", start, patientUuid="p"), event("b", start, patientUuid="p"))
    hook.expect(1)
    assert gateway.reply("2")["outcome"] == "several_that_day"


@pytest.mark.slow
def test_a_clinic_sets_its_own_words(gateway, centre, hook):
    texts = centre.folder / "texts"
    texts.write_text("[en]\ninvitation = Reply CANCEL {code}")
    assert "take as STOP" in centre.refusal("tenant", "set", "clinic", "--templates-file", texts,
                                            status=2)
    texts.write_text("[hi]\nconfirm_words = हाँ, Theek Hai")
    centre.cli("tenant", "set", "clinic", "--templates-file", texts)
    remind(centre, hook, "a")
    assert gateway.reply("हाँ।")["outcome"] == gateway.reply("THEEK  hai")["outcome"] == "confirmed"


@pytest.mark.slow
def test_stop_covers_every_clinic_of_the_sender_and_every_provider(gateway, centre, hook):
    centre.add_provider("second", "webhook", url=hook.url)
    centre.add_tenant("sharing", provider="second,hook")
    centre.add_tenant("apart", provider="second")
    remind(centre, hook, "a")
    gateway.reply("Stop")
    assert centre.states("a") == ["sent", "skipped opted_out"]

    centre.publish(event("b"), tenant="sharing")
    centre.expect("b", "skipped opted_out", "skipped opted_out")
    remind(centre, hook, "c", tenant="apart")
    assert "operator" in centre.refusal("optout", "lift", "--tenant", "clinic", "--phone", PHONE)
    assert [row["shared"] for row in centre.rows("optout", "list")] == [True]

    gateway.reply("START")
    centre.expect("b", "sent", "scheduled")
    assert centre.states("a") == ["sent", "scheduled"]


@pytest.mark.slow
def test_stop_outlives_the_purge_which_takes_the_reply(gateway, centre, hook):
    centre.publish(event("old", now()))
    gateway.reply("STOP")
    centre.roles.stop()
    centre.start(detail_retention="1s")
    until_equal(lambda: centre.rows("replies", "--all")[0]["from"], None)
    until(lambda: centre.appointments()["old"]["erased"])
    centre.publish(event("new"))
    centre.expect("new", "skipped opted_out", "skipped opted_out")


@pytest.mark.slow
def test_staff_keep_their_own_opt_outs(gateway, centre, hook):
    centre.add_tenant("other")
    number = ["--tenant", "clinic", "--phone", "0700 000001"]
    centre.cli("optout", "add", *number)
    centre.publish(event("a"))
    centre.expect("a", "skipped opted_out", "skipped opted_out")
    assert gateway.reply("START")["outcome"] == "still_opted_out"
    remind(centre, hook, "b", tenant="other")
    assert centre.rows("optout", "list", "--tenant", "other") == []
    assert [row["phone"] for row in centre.rows("optout", "list", "--tenant", "clinic")] == [PHONE]
    centre.cli("optout", "lift", *number)
    centre.expect("a", "sent", "scheduled")


def test_a_providers_refusal_is_an_opt_out(centre, hook):
    hook.answer = lambda request: (400, {"code": 21610})
    centre.add_provider("sms", "twilio", url=hook.url, account_sid="AC" + "0" * 32,
                        auth_token="t", **{"from": "+15005550006"})
    centre.add_tenant(provider="sms,hook")
    centre.start()
    centre.publish(event("a"))
    centre.expect("a", "failed opted_out", "skipped opted_out")


def test_forget_erases_replies(gateway, centre, hook):
    remind(centre, hook, "a", patientIdentifier="ID-12345")
    gateway.reply("my knee hurts")
    centre.cli("forget", "--tenant", "clinic", "--patient", "ID-12345", "--yes")
    assert [(row["from"], row["text"]) for row in centre.rows("replies", "--all")] == [(None, None)]


@pytest.mark.slow
def test_stop_follows_a_clinic_that_has_changed_its_sender(gateway, centre, hook):
    centre.add_provider("second", "webhook", url=hook.url)
    centre.add_tenant("other")
    remind(centre, hook, "a")
    centre.cli("tenant", "set", "clinic", "--provider=second")
    gateway.reply("STOP")
    assert centre.states("a") == ["sent", "skipped opted_out"]
    assert centre.rows("optout", "list", "--tenant", "other") == []
    assert "not opted out" in centre.refusal("optout", "lift", "--tenant=other", "--phone", PHONE)
    centre.publish(event("b"), tenant="other")
    centre.expect("b", "skipped opted_out", "skipped opted_out")


def test_a_local_number_is_the_one_that_was_written_to(gateway, centre, hook):
    centre.add_tenant("haiti", region="HT")
    remind(centre, hook, "a", tenant="haiti", phoneNumber="3400-0111")
    assert gateway.reply("STOP", sender="3400-0111")["from"] == "+50934000111"
    assert centre.states("a") == ["sent", "skipped opted_out"]
