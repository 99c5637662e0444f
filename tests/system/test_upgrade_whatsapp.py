"""What Meta says after an upgrade still reaches the messages that release 0.2.0 sent."""
import pytest

from harness.basics import ahead
from harness.centre import event
from harness.channels import Meta, open_channel
from harness.release import release
from harness.upgrade import upgrade
from harness.whatsapp_history import BY_WHATSAPP, ENDINGS, NOT_ON_WHATSAPP, PHONES, WhatsAppHistory
from test_restore import dump

pytestmark = pytest.mark.slow


def expect_no_meta_id(history):
    everything = dump(history.centre)
    assert history.visits_with_an_id_in(everything) == []
    assert "wamid" not in everything


def expect_the_ending_to_meet_its_receipt(history):
    history.centre.expect("ending", "delivered", "scheduled")
    assert history.centre.sql("SELECT count(*) FROM attempt WHERE outcome IS NULL") == [(0,)]


def expect_receipts_to_match(history):
    history.receipt("receipt", "delivered")
    history.receipt("long-id", "read")
    history.sms_receipt()
    for uuid in ("receipt", "long-id", "sms"):
        history.centre.expect(uuid, "delivered", "scheduled")


def expect_replies_to_match(history):
    centre, meta = history.centre, history.meta
    for uuid, state in (("quoted", "sent"), ("long-id", "delivered")):
        history.quote(uuid, "STOP")
        centre.expect(uuid, state, "skipped opted_out")
    meta.tell(meta.tap(history.sent("tapped"), "Confirm"))
    latest = centre.rows("replies", "--all")[0]
    assert (latest["outcome"], latest["appointmentUuid"]) == ("confirmed", "tapped")


def expect_a_stop_from_another_id_to_hold_once_meta_names_it(history):
    """Release 0.2.0 stored the STOP, but did not know whose it was."""
    history.receipt("alias", "delivered", with_our_id=True)
    history.centre.expect("alias", "delivered", "skipped opted_out")


def expect_repeats_to_change_nothing(history):
    """Meta posts a webhook again if the centre stopped before answering it."""
    centre = history.centre
    before = centre.rows("replies", "--all"), centre.messages()
    history.meta.tell(history.question)
    history.receipt("delivered", "delivered")
    history.receipt("absent", "failed", NOT_ON_WHATSAPP)
    assert (centre.rows("replies", "--all"), centre.messages()) == before


def expect_a_number_without_whatsapp_to_be_remembered(history):
    history.centre.publish(event("absent-again", ahead(hours=9), phoneNumber=PHONES["absent"]))
    history.hook.expect(1, "absent-again")


@pytest.mark.repeats("Meta failed to send one, which then went by SMS.")
def test_meta_ids_leave_the_database_and_still_find_their_messages(blank_centre, hook, closing):
    centre = blank_centre
    history = WhatsAppHistory(centre, hook, closing)
    history.fill()
    assert history.visits_with_an_id_in(dump(centre)) == BY_WHATSAPP
    upgrade(centre, "messages", "replies --all", "optout list", "provider list", "report")
    expect_no_meta_id(history)
    roles = centre.start(port=centre.port)

    expect_the_ending_to_meet_its_receipt(history)
    expect_receipts_to_match(history)
    expect_replies_to_match(history)
    expect_a_stop_from_another_id_to_hold_once_meta_names_it(history)
    expect_repeats_to_change_nothing(history)
    expect_a_number_without_whatsapp_to_be_remembered(history)

    centre.settle()
    roles.stop()
    history.expect_each_went_once()
    expect_no_meta_id(history)
    assert [centre.depth("internal", queue) for queue in (ENDINGS, "notification.dlq")] == [0, 0]


def test_a_reminder_that_was_skipped_for_a_landline_goes_by_whatsapp(blank_centre, closing):
    centre = blank_centre
    centre.build = release(2)
    centre.cli("init")
    meta = open_channel(Meta, centre, closing, then="", tenant={"region": "AR"})
    centre.publish(event("a", phoneNumber="11 5555-0102", preferredChannel="WhatsApp"))
    centre.expect("a", "skipped landline", "skipped landline")
    centre.roles.stop()
    upgrade(centre)
    centre.start()
    assert meta.await_taken(1)["to"] == "+541155550102"
