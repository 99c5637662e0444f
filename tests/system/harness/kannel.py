"""A real Kannel, run from the configuration that is shipped."""
import socket
import subprocess
import threading
from urllib.parse import unquote_to_bytes

from .basics import ROOT, accepts, free_port, until
from .repeats import STAND_INS, Text

PASSWORD = "kannel-secret"


def shipped_groups():
    groups = {}
    for line in (ROOT / "deploy/kannel/kannel.conf").read_text().splitlines():
        if line and not line.startswith("#"):
            key, value = line.split(" = ", 1)
            if key == "group":
                group = groups[value] = {}
            else:
                group[key] = value.strip('"')
    return groups


class KannelBoxes:
    """`changes` has settings by group. None for a value leaves it to Kannel's default."""

    def __init__(self, folder, reply_url, changes):
        self.folder = folder
        self.box_port, self.port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        groups = shipped_groups()
        for group in groups.values():
            for key in group.keys() & {"log-file", "store-location", "dlr-spool"}:
                group[key] = folder / group[key].rpartition("/")[2]
                if key != "log-file":
                    group[key].mkdir()
        groups["core"].update({"admin-port": free_port(), "smsbox-port": self.box_port})
        groups["smsbox"]["sendsms-port"] = self.port
        groups["sendsms-user"]["password"] = PASSWORD
        groups["sms-service"]["get-url"] = reply_url
        if reply_url is None:
            del groups["sms-service"]
        for name, settings in changes.items():
            groups[name].update(settings)
        self.config = folder / "kannel.conf"
        self.config.write_text("\n".join(
            f"group = {name}\n"
            + "".join(f'{key} = "{value}"\n' for key, value in group.items() if value is not None)
            for name, group in groups.items()))
        self.start()

    def start(self):
        self.boxes = []
        for box, port in (("bearerbox", self.box_port), ("smsbox", self.port)):
            with open(self.folder / f"{box}.out", "wb") as output:
                self.boxes.append(subprocess.Popen([f"/usr/sbin/{box}", self.config],
                                                   stdout=output, stderr=output))
            until(lambda: accepts(port))
        # smsbox listens before it can pass anything on.
        until(lambda: b"Connected to bearerbox" in (self.folder / "smsbox.out").read_bytes())

    def close(self):
        for box in self.boxes:
            box.kill()
            box.wait()


class Kannel(KannelBoxes):
    """With its own fake SMSC in place of the operator, and the phones behind that."""

    def __init__(self, folder, reply_url=None):
        port = free_port()
        fake = {"smsc": "fake", "smsc-id": "fake", "port": port, "connect-allow-ip": "127.0.0.1"}
        super().__init__(folder, reply_url,
                         {"smsc": {**dict.fromkeys(shipped_groups()["smsc"]), **fake}})
        self.smsc = socket.create_connection(("127.0.0.1", port))
        self.lines = []
        STAND_INS.append(self)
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

    def accepted(self):
        return [Text(to, data.decode("latin-1")) for to, data in self.parts()]

    def reply(self, sender, to, text):
        self.smsc.sendall(f"{sender} {to} text {text}\n".encode())

    def close(self):
        super().close()
        self.smsc.close()
