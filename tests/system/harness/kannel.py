"""A real Kannel, and the phones behind its fake SMSC."""
import socket
import subprocess
import threading
from urllib.parse import unquote_to_bytes

from .basics import accepts, free_port, until


class Kannel:
    def __init__(self, folder, reply_url=None):
        admin, boxes, smsc, self.port = (free_port() for _ in range(4))
        self.url = f"http://127.0.0.1:{self.port}"
        groups = {
            "core": f"admin-port = {admin}\nadmin-password = unused\nadmin-interface = 127.0.0.1\n"
                    f"smsbox-port = {boxes}\nsmsbox-interface = 127.0.0.1\ndlr-storage = internal",
            "smsc": f"smsc = fake\nsmsc-id = fake\nport = {smsc}\nconnect-allow-ip = 127.0.0.1",
            "smsbox": f"bearerbox-host = 127.0.0.1\nsendsms-port = {self.port}\n"
                      "sendsms-interface = 127.0.0.1\nmo-recode = true",
            "sendsms-user": "username = clinicwire\npassword = kannel-secret\nmax-messages = 10\n"
                            "concatenation = true",
        }
        if reply_url:
            groups["sms-service"] = ("keyword = default\ncatch-all = true\nmax-messages = 0\n"
                                     f'get-url = "{reply_url}"')
        config = folder / "kannel.conf"
        config.write_text("".join(f"group = {name}\n{body}\n\n" for name, body in groups.items()))
        self.boxes = []
        for box, port in (("bearerbox", boxes), ("smsbox", self.port)):
            with open(folder / f"{box}.log", "wb") as log:
                self.boxes.append(subprocess.Popen([f"/usr/sbin/{box}", config], stdout=log,
                                                   stderr=log))
            until(lambda: accepts(port))
        self.smsc = socket.create_connection(("127.0.0.1", smsc))
        self.lines = []
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        try:
            for line in self.smsc.makefile("rb"):
                self.lines.append(line.rstrip(b"\n"))
        except OSError:
            pass

    def parts(self):
        """The recipient and the text of each SMS that has reached the network."""
        found = []
        for line in list(self.lines):
            _, to, kind, data = line.split(b" ", 3)
            if kind == b"udh":
                data = data.split(b" ", 2)[2]
            if kind != b"text":
                data = unquote_to_bytes(data.replace(b"+", b" "))
            found.append((to.decode(), data))
        return found

    def reply(self, sender, to, text):
        self.smsc.sendall(f"{sender} {to} text {text}\n".encode())

    def close(self):
        for box in self.boxes:
            box.kill()
            box.wait()
        self.smsc.close()
