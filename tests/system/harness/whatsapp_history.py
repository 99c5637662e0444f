"""A centre on release 0.2.0 that has kept Meta's message ids in every place that it can."""
import base64
import json
from collections import Counter
from urllib.parse import urlencode

from .basics import until, until_equal
from .centre import event
from .channels import Meta
from .peers import HttpPeer, Link
from .programs import http
from .upgrade import set_up_on_release

ENDINGS = "notification.queue.endings"
NOT_ON_WHATSAPP = 131026
# Release 0.2.0 kept only so many characters of an id.
KEPT_LENGTH = 79
SMS_ID = "ATXid_1"
ORDINARY = ["receipt", "quoted", "long-id", "tapped", "delivered", "absent", "alias"]
BY_WHATSAPP = [*ORDINARY, "retired", "ending"]
PHONES = {uuid: f"+2547000001{number:02}" for number, uuid in enumerate([*BY_WHATSAPP, "sms"])}
# Meta knows this number by other digits.
PHONES["alias"] = "+5491155550104"


def meta_id(phone):
    """Like Meta's own, it holds the number in Base64. One patient's is too long to keep whole."""
    tail = "F" * (60 if phone == PHONES["long-id"] else 18)
    return "wamid." + base64.b64encode(f"\x1c\x18\x0c{phone[1:]}\x15\x02{tail}".encode()).decode()


class WhatsAppHistory:
    """Each visit is another patient's, and is named for what happens to its reminder."""

    def __init__(self, centre, hook, closing):
        self.centre = set_up_on_release(2, centre, hook)
        self.hook = hook
        self.meta = closing(Meta(centre))
        self.meta.answer = self.accept
        self.vendor = closing(HttpPeer())
        self.vendor.answer = lambda request: (201, {"SMSMessageData": {"Recipients": [
            {"statusCode": 101, "messageId": SMS_ID}]}})
        self.database_link = closing(Link(centre.servers.port("mariadb")))
        for name in ("whatsapp", "retired"):
            centre.add_provider(name, "whatsapp", url=self.meta.url, **Meta.SETTINGS)
        centre.add_provider("sms", "africastalking", url=self.vendor.url, username="u", api_key="k")
        centre.add_tenant(provider="whatsapp,hook", consent_covers_whatsapp="yes")
        centre.add_tenant("other", provider="retired", consent_covers_whatsapp="yes")

    def accept(self, request):
        status, answer = self.meta.serve(request)
        phone = json.loads(request.body)["to"]
        answer["messages"] = [{"id": meta_id(phone)}]
        if phone == PHONES["ending"]:
            self.receipt("ending", "delivered")
            self.database_link.cut()
        return status, answer

    def book(self, uuid, tenant="clinic"):
        self.centre.publish(event(uuid, phoneNumber=PHONES[uuid]), tenant=tenant)

    def sent(self, uuid):
        return next(each for each in self.meta.taken if each["to"] == PHONES[uuid])

    def receipt(self, uuid, status, code=None, with_our_id=False):
        """Without our own id in it, only Meta's can match it to its message."""
        told = self.meta.status(self.sent(uuid), status, code)
        [only] = told["statuses"]
        only["id"] = meta_id(PHONES[uuid])
        if not with_our_id:
            del only["biz_opaque_callback_data"]
        self.meta.tell(told)

    def quote(self, uuid, words):
        """From a patient who hides their number, so only the quoted id can tell who they are."""
        told = self.meta.text(words)
        [only] = told["messages"]
        only["context"] = {"id": meta_id(PHONES[uuid])}
        del only["from"]
        self.meta.tell(told)

    def sms_receipt(self):
        [urls] = self.centre.rows("provider", "show", "sms")
        assert http(urls["receiptUrl"], urlencode({"id": SMS_ID, "status": "Success"}))[0] == 200

    def fill(self):
        """Leaves everything stopped."""
        centre = self.centre
        roles = centre.start("inbound", "scheduler", "web", port=centre.port)
        worker = centre.start("worker", database_url=(
            f"mariadb://admin:{centre.servers.password}@127.0.0.1:{self.database_link.port}"
            f"/{centre.name}"))
        self.fill_the_past()
        self.leave_an_ending_on_the_broker(worker)
        roles.stop()
        kept = {meta_id(PHONES[uuid])[:KEPT_LENGTH] for uuid in BY_WHATSAPP}
        assert kept | {SMS_ID} == {reference for (reference,) in centre.sql(
            "SELECT reference FROM attempt WHERE reference IS NOT NULL"
            " UNION SELECT reference FROM receipt")}

    def fill_the_past(self):
        centre = self.centre
        self.book("retired", "other")
        centre.expect("retired", "sent", "scheduled")
        centre.cli("tenant", "set", "other", "--provider=sms")
        centre.cli("provider", "remove", "retired")
        self.book("sms", "other")
        for uuid in ORDINARY:
            self.book(uuid)
        self.meta.await_taken(1 + len(ORDINARY))
        centre.expect("sms", "sent", "scheduled")
        centre.settle()
        self.receipt("delivered", "delivered")
        self.receipt("absent", "failed", NOT_ON_WHATSAPP)
        self.hook.expect(1, "absent")
        self.question = self.meta.text("Where do I go?", PHONES["delivered"])
        self.meta.tell(self.question)
        self.meta.tell(self.meta.text("STOP", "+" + self.meta.user_id(PHONES["alias"])))
        centre.expect("alias", "sent", "scheduled")
        centre.settle()

    def leave_an_ending_on_the_broker(self, worker):
        """Its receipt comes first, and waits in the database for the id that the ending has."""
        self.book("ending")
        until(lambda: "outcomes.copied" in worker.log)
        worker.kill()
        until_equal(lambda: self.centre.depth("internal", ENDINGS), 1)
        assert self.centre.states("ending")[0] == "sending"

    def visits_with_an_id_in(self, dump):
        """Looks for the part of each id that holds the number, as text and as a blob is dumped."""
        def is_there(uuid):
            part = meta_id(PHONES[uuid]).removeprefix("wamid.")[:20]
            return part in dump or part.encode().hex().upper() in dump
        return list(filter(is_there, BY_WHATSAPP))

    def expect_each_went_once(self):
        assert Counter(each["to"] for each in self.meta.taken) == {
            PHONES[uuid]: 1 for uuid in BY_WHATSAPP}
        assert (len(self.hook.messages("absent")), len(self.vendor.requests)) == (1, 1)
