"""Stops a program between two of its statements."""
import threading

from .peers import Link, shut

HEADER_SIZE = 4
COM_QUERY = b"\x03"


class SqlTrap(Link):
    """Relays to MariaDB, without TLS, and holds back the statement that follows `limit` others."""

    def __init__(self, target):
        self.arm(None)
        super().__init__(target)

    def arm(self, limit):
        self.limit = limit
        self.statements = []
        self.sprung = threading.Event()

    def relay(self, source, sink, is_request):
        if not is_request:
            return super().relay(source, sink, is_request)
        try:
            with source.makefile("rb") as stream:
                while header := stream.read(HEADER_SIZE):
                    body = stream.read(int.from_bytes(header[:3], "little"))
                    # A command is the first packet of its exchange, which no part of a login is.
                    is_statement = header[3] == 0 and body.startswith(COM_QUERY)
                    if not is_statement or self.lets_through(body[1:]):
                        sink.sendall(header + body)
        except OSError:
            pass
        shut(sink)

    def lets_through(self, statement):
        if len(self.statements) == self.limit:
            self.sprung.set()
            return False
        self.statements.append(statement.decode(errors="replace"))
        return True
