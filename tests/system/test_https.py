"""The sign-in cookie's name and Strict-Transport-Security, also in real Chromium."""
import base64
import hashlib
import json
import ssl
import urllib.request

import pytest
from selenium import webdriver

from harness.basics import ROOT, until
from harness.browser import Browser
from harness.programs import run
from test_access import Device, invite

NAME = "reminders.test"
PLAIN, PREFIXED = "clinicwire", "__Host-clinicwire"
POLICY = "max-age=604800"


@pytest.fixture
def public(centre):
    centre.go_public()
    centre.quick.add_tenant()
    return centre


@pytest.fixture
def certificate(tmp_path):
    """The settings for one that names NAME, from a CA of its own in ca.pem."""
    run(["bash", "-ec", 'source "$0"; make_ca . 2; make_certificate . web 2 "$1"',
         ROOT / "deploy/lib/certificates.sh", f"DNS:{NAME},DNS:*.{NAME},IP:127.0.0.1"],
        cwd=tmp_path)
    return {"tls_cert_file": tmp_path / "web.pem", "tls_key_file": tmp_path / "web.key"}


def ask(centre, path, cookies=None, body=None, tls=False):
    """Gives the answer, whatever its status, or None if nothing listens."""
    context = ssl.create_default_context(cafile=centre.folder / "ca.pem") if tls else None
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                         urllib.request.HTTPSHandler(context=context))
    request = urllib.request.Request(
        f"{'https' if tls else 'http'}://127.0.0.1:{centre.port}/{path}",
        None if body is None else json.dumps(body).encode(),
        {"Content-Type": "application/json",
         "Cookie": "; ".join(f"{name}={value}" for name, value in (cookies or {}).items())})
    try:
        return opener.open(request, timeout=60)
    except urllib.error.HTTPError as refusal:
        return refusal
    except urllib.error.URLError:
        return None


def start_web(centre, **settings):
    role = centre.start("web", port=centre.port, wait=False, **settings)
    tls = "tls_cert_file" in settings
    until(lambda: (reply := ask(centre, "health/ready", tls=tls)) and reply.status == 200)
    return role


def secret_of(centre, person):
    device = Device(centre, invite(centre, person, "--tenants=clinic"))
    return device.set_cookie.split(";")[0].split("=")[1]


def test_the_plain_name_is_read_over_https_only_until_a_sign_in_moves_or_idles(public):
    def who(cookies):
        reply = ask(public, "api/v1/me", cookies)
        return json.load(reply)["name"] if reply.status == 200 else reply.status

    def age(days):
        public.sql("UPDATE staff_sign_in SET used_at = used_at - %s", days * 86400 * 10**6)

    role = start_web(public)
    mover, planter, leaver = (secret_of(public, name) for name in ("Mover", "Planter", "Leaver"))
    assert ask(public, "api/v1/me", {PLAIN: mover}).headers["Set-Cookie"] is None
    role.stop()
    start_web(public, public_url=f"https://{NAME}")

    given, dropped = ask(public, "api/v1/me", {PLAIN: mover}).headers.get_all("Set-Cookie")
    assert given.startswith(f"{PREFIXED}={mover};") and dropped.startswith(f"{PLAIN}=; Max-Age=0")
    assert who({PLAIN: mover}) == "Mover", "the reply that moved it may have been lost"
    assert who({PLAIN: planter, PREFIXED: mover}) == "Mover"
    assert who({PLAIN: planter, PREFIXED: "wrong"}) == 401
    assert who({PLAIN: mover}) == 401

    fresh = secret_of(public, "Fresh")
    assert [who({PLAIN: fresh}), who({PLAIN: f"{PREFIXED};{fresh}"})] == [401, 401]
    assert who({PREFIXED: fresh}) == "Fresh"
    reply = ask(public, "api/v1/sign-out", {PLAIN: leaver, PREFIXED: fresh}, {})
    assert [line.split("; HttpOnly")[0] for line in reply.headers.get_all("Set-Cookie")] == [
        f"{PREFIXED}=; Max-Age=0", f"{PLAIN}=; Max-Age=0"]
    assert [who({PLAIN: leaver}), who({PREFIXED: fresh})] == [401, 401]

    age(13)
    assert [who({PLAIN: planter}), who({PREFIXED: mover})] == ["Planter", "Mover"]
    age(2)
    assert [who({PLAIN: planter}), who({PREFIXED: mover})] == [401, "Mover"]


def test_a_centre_under_a_path_keeps_its_cookie_from_other_paths(public):
    start_web(public, public_url=f"https://{NAME}/reminders")
    given = Device(public, invite(public, "Desk", "--tenants=clinic")).set_cookie
    assert given.startswith(f"{PLAIN}=") and given.endswith("; Secure") and "Path" not in given


def test_browsers_are_held_to_https_only_where_that_locks_nobody_out(public, certificate):
    def policy(url, **settings):
        role = start_web(public, public_url=url, **settings)
        found = {ask(public, path, tls=bool(settings)).headers["Strict-Transport-Security"]
                 for path in ("", "api/v1/me")}
        role.stop()
        [same_on_each] = found
        return same_on_each

    assert policy(public.url) is None
    assert policy(f"https://{NAME}") == POLICY
    assert policy(f"https://{NAME}:8443") is None
    assert policy(f"https://{NAME}/reminders") is None
    assert policy(f"https://{NAME}", **certificate) is None
    public.env = {"SSL_CERT_FILE": str(public.folder / "ca.pem")}
    assert policy(f"https://{NAME}", **certificate) == POLICY


@pytest.fixture
def chromium(public, certificate, hook, closing, monkeypatch):
    """It trusts the certificate, and finds NAME and its subdomains here. Port 80 is `hook`."""
    key = run(["openssl", "pkey", "-pubout", "-in", certificate["tls_key_file"]]).stdout
    digest = hashlib.sha256(base64.b64decode("".join(key.splitlines()[1:-1]))).digest()
    options = webdriver.ChromeOptions()
    options.add_argument("--ignore-certificate-errors-spki-list="
                         + base64.b64encode(digest).decode())
    options.add_argument(f"--host-resolver-rules=MAP *{NAME}:443 127.0.0.1:{public.port},"
                         f"MAP *{NAME}:80 127.0.0.1:{hook.server_port}")
    options.add_argument("--no-proxy-server")
    options.add_argument("--disable-features=HttpsUpgrades")
    monkeypatch.setattr(webdriver, "ChromeOptions", lambda: options)
    return closing(Browser(public.folder / "browser"))


@pytest.mark.slow
def test_chromium_moves_to_the_prefixed_cookie_and_keeps_to_https(public, certificate, chromium,
                                                                  hook):
    def cookies():
        found = chromium.driver.execute_cdp_cmd("Storage.getCookies", {})["cookies"]
        return sorted((each["name"], each["path"], each["secure"]) for each in found)

    def visit(url):
        chromium.driver.get("about:blank")
        chromium.driver.get(url)
        return chromium.driver.current_url

    def hold_plain_cookie(secret):
        chromium.driver.execute_cdp_cmd("Network.setCookie", {
            "url": f"https://{NAME}", "path": "/api/v1", "name": PLAIN, "value": secret,
            "secure": True, "httpOnly": True, "sameSite": "Strict"})

    role = start_web(public)
    early, other = secret_of(public, "Early"), secret_of(public, "Other")
    role.stop()
    hook.answer = lambda request: (200, "another service", {"Content-Type": "text/html"})
    assert visit(f"http://{NAME}/") == f"http://{NAME}/"
    public.env = {"SSL_CERT_FILE": str(public.folder / "ca.pem")}
    start_web(public, public_url=f"https://{NAME}", **certificate)

    hold_plain_cookie(early)
    for _ in range(2):
        visit(f"https://{NAME}/")
        chromium.expect("clinic · Early")
        assert cookies() == [(PREFIXED, "/", True)]
    assert visit(f"http://{NAME}/").startswith(f"https://{NAME}/")
    chromium.expect("clinic · Early")
    assert visit(f"http://other.{NAME}/") == f"http://other.{NAME}/"

    hold_plain_cookie(other)
    visit(f"https://{NAME}/")
    chromium.expect("clinic · Early")
    chromium.use("Sign out")
    chromium.agree("Sign out")
    until(lambda: not cookies())
    assert public.sql("SELECT count(*) FROM staff_sign_in") == [(0,)]

    visit(invite(public, "Late", "--tenants=clinic").replace(public.url, f"https://{NAME}"))
    chromium.use("Sign in on this device")
    chromium.expect("clinic · Late")
    assert cookies() == [(PREFIXED, "/", True)]
