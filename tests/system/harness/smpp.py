"""A mobile operator that speaks SMPP 3.4 on loopback, and can be made to misbehave."""
import socket
import struct
import threading
from types import SimpleNamespace

from .peers import shut
from .repeats import STAND_INS, Text

HEADER = struct.Struct(">4I")  # length, command, status, sequence
SUBMIT, DELIVER, UNBIND, BIND_TRANSCEIVER, ENQUIRE_LINK = 0x04, 0x05, 0x06, 0x09, 0x15
RESPONSE = 0x80000000
IS_RECEIPT = 0x04
ACCEPT, THROTTLE, WITHHOLD = 0x00, 0x58, None


class Fields:
    def __init__(self, body):
        self.rest = body

    def text(self):
        value, _, self.rest = self.rest.partition(b"\0")
        return value.decode()

    def octets(self, count):
        value, self.rest = self.rest[:count], self.rest[count:]
        return value

    def address(self):
        self.octets(2)  # the type of number, and the numbering plan
        return self.text()


def read_submit(body):
    fields = Fields(body)
    fields.text()  # the service
    sender, to = fields.address(), fields.address()
    fields.octets(3)  # the mode, the protocol and the priority
    fields.text(), fields.text()  # the earliest and the latest time to deliver
    size = fields.octets(5)[-1]
    return SimpleNamespace(sender=sender, to=to, text=fields.octets(size))


class SmppOperator:
    """`answer(message)` gives ACCEPT, THROTTLE or WITHHOLD. All but a throttled one are taken."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.answer = lambda message: ACCEPT
        self.taken = []
        self.accepts_binds = True
        self.binds = self.refused_binds = 0
        self.link = None
        STAND_INS.append(self)
        threading.Thread(target=self.serve, daemon=True).start()

    def accepted(self):
        return [Text(message.to, message.text.decode("latin-1")) for message in self.taken]

    def serve(self):
        while True:
            try:
                self.link, _ = self.listener.accept()
            except OSError:
                return
            with self.link, self.link.makefile("rb") as stream:
                try:
                    while len(header := stream.read(HEADER.size)) == HEADER.size:
                        length, command, _, sequence = HEADER.unpack(header)
                        self.handle(command, sequence, stream.read(length - HEADER.size))
                except OSError:
                    pass

    def send(self, command, sequence, body=b"", status=0):
        self.link.sendall(HEADER.pack(HEADER.size + len(body), command, status, sequence) + body)

    def handle(self, command, sequence, body):
        if command == BIND_TRANSCEIVER and not self.accepts_binds:
            self.refused_binds += 1
            self.drop_link()
        elif command == BIND_TRANSCEIVER:
            self.send(command | RESPONSE, sequence, b"operator\0")
            self.binds += 1
        elif command in (ENQUIRE_LINK, UNBIND):
            self.send(command | RESPONSE, sequence)
        elif command == SUBMIT:
            message = read_submit(body)
            message.id = str(1000 + len(self.taken))
            status = self.answer(message)
            if status != THROTTLE:
                self.taken.append(message)
            if status is not WITHHOLD:
                self.send(command | RESPONSE, sequence, f"{message.id}\0".encode(), status)

    def deliver(self, sender, to, text, mode=0):
        addresses = b"".join(b"\1\1" + number.encode() + b"\0" for number in (sender, to))
        options = bytes([mode, *[0] * 8, len(text)])
        self.send(DELIVER, 1, b"\0" + addresses + options + text.encode())

    def report_delivered(self, message):
        self.deliver(message.to, message.sender,
                     f"id:{message.id} sub:001 dlvrd:001 submit date:2601010000"
                     " done date:2601010000 stat:DELIVRD err:000 text:", IS_RECEIPT)

    def drop_link(self):
        shut(self.link)

    def close(self):
        shut(self.listener)
        self.listener.close()
        if self.link is not None:
            self.drop_link()
