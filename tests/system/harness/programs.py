"""Running the two programs, and noticing what the sanitizers say."""
import json
import os
import signal
import subprocess
import urllib.error
import urllib.request

SANITIZER_STATUS = 99
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items()
       if not name.startswith(("CLINICWIRE_", "SSL_CERT_"))},
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
    "G_SLICE": "always-malloc",
    "G_DEBUG": "fatal-criticals",
}


def run(command, status=0, env=None, **options):
    options = {"input": "", "timeout": 900, **options}
    done = subprocess.run([str(word) for word in command], env={**ENVIRONMENT, **(env or {})},
                          capture_output=True, text=True, **options)
    assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Daemon:
    def __init__(self, command, log_path, env=None):
        self.log_path = log_path
        self.ended_on_purpose = False
        with open(log_path, "ab") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command], env={**ENVIRONMENT, **(env or {})},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def kill(self):
        """One that has already died stays a crash."""
        self.ended_on_purpose |= self.process.poll() is None
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Every test thereby checks that SIGTERM ends its daemons cleanly, without a leak."""
        if self.ended_on_purpose:
            return
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        try:
            assert self.process.wait(timeout=60) == 0, self.log[-6000:]
        finally:
            self.ended_on_purpose = True
            self.kill()


class KeepRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments):
        return None


def http(url, body=None, headers=None, method=None, context=None):
    """Gives the status and the text. The status is 0 if nothing answers."""
    data = body.encode() if isinstance(body, str) else body
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), KeepRedirects,
                                         urllib.request.HTTPSHandler(context=context))
    try:
        with opener.open(urllib.request.Request(url, data, headers or {}, method=method),
                         timeout=60) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()
    except (urllib.error.URLError, ConnectionError):
        return 0, ""
