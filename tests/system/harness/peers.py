"""Peers on loopback that can misbehave: an HTTP provider, and a link."""
import json
import socket
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

from .basics import until
from .repeats import STAND_INS, Text

HANG_UP = "hang up"


def may_have_gone(request):
    """A request with no answer, or with one of these two, was not refused."""
    return request.status in (None, 303, 504) or request.status < 300


def text_in(request):
    """What a webhook, Twilio or Africa's Talking was asked to send, or None."""
    if "Idempotency-Key" in request.headers:
        body = json.loads(request.body)
        # A finding that closes and opens again is reported in the same words.
        words = None if body["kind"] == "finding" else body["text"]
        return Text(body["to"], words, body["id"], (body["tenantId"], body["appointmentUuid"]))
    for to, words in (("To", "Body"), ("to", "message")):
        if words in request.form:
            return Text(request.form[to], request.form[words])
    return None


class HttpPeer(ThreadingHTTPServer):
    """`answer(request)` gives HANG_UP, a status, or a status with a body and headers."""
    request_queue_size = 2048

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request: 200
        self.released = threading.Event()
        STAND_INS.append(self)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, address):
        """A caller that was killed or gave up is what these tests are about."""

    def stall(self, request):
        self.released.wait()
        return 200

    def close(self):
        self.released.set()
        self.shutdown()
        self.socket.close()

    def messages(self, uuid=None):
        bodies = [json.loads(request.body) for request in list(self.requests)]
        return [body for body in bodies if uuid in (None, body["appointmentUuid"])]

    def expect(self, count, uuid=None, timeout=60):
        until(lambda: len(self.messages(uuid)) >= count, timeout)
        assert len(self.messages(uuid)) == count
        return self.messages(uuid)

    def accepted(self):
        return list(filter(None, map(text_in, filter(may_have_gone, list(self.requests)))))

    def repeated(self):
        counts = Counter(message["id"] for message in self.messages())
        return [key for key, count in counts.items() if count > 1]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size).decode()
        if len(body.encode()) < size:
            self.close_connection = True
            return
        request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers,
                                  body=body, form=dict(parse_qsl(body)), at=time.time(),
                                  status=None)
        self.server.requests.append(request)
        answer = self.server.answer(request)
        if answer == HANG_UP:
            self.close_connection = True
            return
        status, text, headers = (answer, "", {}) if isinstance(answer, int) else (*answer, {})[:3]
        request.status = status
        data = (text if isinstance(text, str) else json.dumps(text)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_DELETE = do_POST

    def log_message(self, *arguments):
        pass


class Link:
    """Relays TCP to a port. It can be cut, slowed, or made to swallow what either side says."""

    def __init__(self, target, alter_greeting=None):
        self.target = target
        self.alter_greeting = alter_greeting
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.up = True
        self.swallow_requests = False
        self.swallow_replies = False
        self.bytes_per_second = None  # each way, on each connection; mending leaves it
        self.sockets = []
        self.sent = bytearray()
        self.carried = 0  # bytes, both ways
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            server = socket.socket()
            if not self.up or server.connect_ex(("127.0.0.1", self.target)) != 0:
                client.close()
                server.close()
                continue
            self.sockets += [client, server]
            for ends in ((client, server, True), (server, client, False)):
                threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def receive(self, source):
        """On a slow link, a twentieth of a second's worth at a time."""
        if not source.recv(1, socket.MSG_PEEK):
            return b""
        rate = self.bytes_per_second
        data = source.recv(max(int(rate / 20), 1) if rate else 65536)
        if rate:
            time.sleep(len(data) / rate)
        return data

    def relay(self, source, sink, is_request):
        alter = None if is_request else self.alter_greeting
        try:
            while data := self.receive(source):
                self.carried += len(data)
                if is_request:
                    self.sent += data
                if not (self.swallow_requests if is_request else self.swallow_replies):
                    sink.sendall(alter(data) if alter else data)
                alter = None
        except OSError:
            pass
        shut(sink)

    def cut(self):
        self.up = False
        for each in self.sockets:
            shut(each)

    def mend(self):
        self.up = True
        self.swallow_requests = self.swallow_replies = False

    def close(self):
        shut(self.listener)
        self.cut()


def shut(connection):
    try:
        connection.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass
