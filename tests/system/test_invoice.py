"""What was sent, against what a provider charges for."""
import csv
import io

from harness.centre import PHONE, event
from harness.peers import HttpPeer


def test_a_price_is_fixed_at_sending_and_a_stated_cost_wins(running, hook, closing):
    centre = running
    vendor = closing(HttpPeer())
    vendor.answer = lambda request: (201, {"SMSMessageData": {"Recipients": [
        {"statusCode": 101, "messageId": "12345678901234567890", "cost": "KES 0.8000"}]}})
    centre.quick.add_provider("vendor", "africastalking", url=vendor.url, username="u",
                              api_key="k", price="5 UGX")
    centre.quick.add_tenant("other", provider="vendor")
    assert "0.80 KES" in centre.refusal("provider", "set", "hook", "--set=price=0.01", status=2)
    centre.quick.cli("provider", "set", "hook", "--set=price=0.01 USD")
    hook.answer = lambda request: 400 if "refused" in request.body else 200
    centre.publish(event("=priced"), event("refused", phoneNumber="0700000002"))
    centre.publish(event("stated"), tenant="other")
    centre.expect("=priced", "sent", "scheduled")
    centre.expect("refused", "failed refused", "scheduled")
    centre.expect("stated", "sent", "scheduled")
    centre.quick.cli("provider", "set", "hook", "--set=price=0.02 USD")
    centre.cli("provider", "test", "hook", "--to", PHONE, "--text", "x" * 200)

    lines = csv.DictReader(io.StringIO(centre.cli("messages", "--csv", "--state=sent,failed")))
    assert {line["appointmentUuid"]: [line[key] for key in (
        "providerMessageId", "segments", "cost", "currency")] for line in lines} == {
        "'=priced": ["", "1", "0.010000", "USD"],
        "refused": ["", "0", "", ""],
        "stated": ["'12345678901234567890", "1", "0.800000", "KES"]}

    rows = centre.rows("report", "--provider=hook")
    assert [(row["tenantId"], row["state"], row["appointments"], row["messages"], row["cost"])
            for row in rows] == [(None, "test", 0, 1, "0.040000"), ("clinic", "failed", 1, 1, None),
                                 ("clinic", "sent", 1, 1, "0.010000")]
    totals = [line.split()[-3:] for line in centre.cli("report").splitlines() if "(total)" in line]
    assert sorted(totals) == [["0", "-", "-"], ["1", "0.800000", "KES"], ["3", "0.050000", "USD"]]
