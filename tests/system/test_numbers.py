"""Second numbers, landlines, and numbers that their country rewrites."""
import pytest

from harness.centre import event


@pytest.mark.slow
def test_opt_outs_and_replies_follow_a_patients_numbers(gateway, centre, hook):
    centre.publish(event("two", phoneNumber="0711300001", alternatePhoneNumber="0711300002"),
                   event("desk", phoneNumber="020 2345678"),
                   event("stopped", phoneNumber="0711400001"),
                   event("told", phoneNumber="0711400002"),
                   event("new", phoneNumber="+2541200000001"))
    for uuid in ("two", "stopped", "told"):
        centre.expect(uuid, "sent", "scheduled")
    centre.expect("desk", "skipped landline", "skipped landline")
    centre.expect("new", "skipped invalid_phone", "skipped invalid_phone")
    gateway.reply("STOP", sender="+254711300002")
    assert centre.states("two") == ["sent", "skipped opted_out"]
    gateway.reply("START", sender="+254711300002")
    assert centre.states("two") == ["sent", "scheduled"]
    assert gateway.reply("STOP", sender="+99912345678")["outcome"] == "opted_out"
    gateway.reply("STOP", sender="+254711400001")

    numbering = centre.folder / "numbering.txt"
    centre.config.write_text(f"{centre.config.read_text()}\nnumbering_file = {numbering}\n")
    numbering.write_text("rewrite +2547114xxxxx +25412114xxxxx\nmobile +25412xxxxxxxx\n")
    centre.roles.stop()
    centre.start(port=centre.port)
    centre.expect("new", "sent", "scheduled")
    centre.publish(event("later", phoneNumber="+2541211400001"))
    centre.expect("later", "skipped opted_out", "skipped opted_out")
    assert gateway.reply("1", sender="+2541211400002")["outcome"] == "confirmed"
    gateway.reply("START", sender="+2541211400001")
    centre.expect("later", "sent", "scheduled")
    assert centre.states("stopped") == ["sent", "scheduled"]
    assert hook.messages("later")[0]["to"] == "+2541211400001"
    assert len(hook.messages("told")) == 1
