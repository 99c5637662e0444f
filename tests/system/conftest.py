import base64
import shutil
import subprocess
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("harness")

from harness.basics import accepts, free_port, tool, until  # noqa: E402
from harness.browser import SCREENS, Browser  # noqa: E402
from harness.centre import Centre  # noqa: E402
from harness.clinic import fill_with_one_of_everything  # noqa: E402
from harness.gateway import Gateway  # noqa: E402
from harness.peers import HttpPeer, Link  # noqa: E402
from harness.programs import run  # noqa: E402
from harness.repeats import STAND_INS, expect_no_repeats  # noqa: E402
from harness.servers import connect_sql, memory_folder, private_servers  # noqa: E402
from harness.site import Site  # noqa: E402

pytest_plugins = ["harness.order", "harness.platforms"]


@pytest.fixture(scope="session")
def servers():
    with private_servers(memory_folder()) as started:
        yield started


@pytest.fixture
def tmp_path(tmp_path, request):
    """Kept only if the test fails, since Debian 13 has /tmp in memory."""
    failures = request.session.testsfailed
    yield tmp_path
    if request.session.testsfailed == failures:
        shutil.rmtree(tmp_path, ignore_errors=True)


def allowed_repeats(why, at_most=1):
    return at_most


@pytest.fixture(autouse=True)
def stand_ins(request):
    """Fails a test whose providers accepted something twice. It is set up first, and so it ends
    after the daemons have stopped."""
    STAND_INS.clear()
    yield STAND_INS
    for each in STAND_INS:
        if isinstance(each, HttpPeer):
            each.close()
    marker = request.node.get_closest_marker("repeats")
    expect_no_repeats(STAND_INS, allowed_repeats(*marker.args, **marker.kwargs) if marker else 0)


@pytest.fixture
def closing():
    """Has something closed at the end of the test. An HTTP peer only stops stalling, and listens
    until `stand_ins` ends."""
    things = []
    yield lambda thing: things.append(thing) or thing
    for thing in things:
        if isinstance(thing, HttpPeer):
            thing.released.set()
        else:
            thing.close()


@pytest.fixture
def blank_centre(servers, tmp_path):
    centre = Centre(servers, tmp_path)
    yield centre
    try:
        for daemon in centre.daemons:
            print(f"--- {daemon.log_path.name}\n{daemon.log[-2500:]}")
        centre.stop_daemons()
    finally:
        centre.remove()


@pytest.fixture
def hook(blank_centre, closing):
    return closing(HttpPeer())


@pytest.fixture
def centre(blank_centre, hook):
    """Set up, with the webhook provider `hook`. Nothing runs yet."""
    blank_centre.quick.cli("init")
    blank_centre.quick.add_provider("hook", "webhook", url=hook.url)
    return blank_centre


@pytest.fixture
def running(centre):
    """With the tenant `clinic`, and every role running."""
    centre.quick.add_tenant()
    centre.roles = centre.start()
    return centre


@pytest.fixture
def gateway(centre, hook):
    """The same, with a public web role, and `hook` able to call it back."""
    centre.go_public()
    centre.quick.cli("provider", "set", "hook", f"--set=secret={Gateway.SECRET}",
                     "--set=replies=yes")
    centre.quick.add_tenant()
    centre.roles = centre.start(port=centre.port)
    return Gateway(centre)


@pytest.fixture
def busy(gateway, centre, hook):
    fill_with_one_of_everything(centre, gateway, hook)
    return centre


@pytest.fixture(params=SCREENS)
def browser(request, tmp_path, closing):
    return closing(Browser(tmp_path / "browser", request.param))


@pytest.fixture
def desk(gateway, centre, browser):
    """A browser that is signed in as the clinic's staff."""
    centre.staff = centre.quick.token("front-desk", "--tenant", "clinic")
    browser.open(centre.url, centre.staff, "clinic/clinic/appointments")
    return browser


@pytest.fixture
def site(running):
    return Site(running)


@pytest.fixture
def link(site, closing):
    """The site's way to the broker."""
    port = site.centre.servers.port("external")
    between = closing(Link(port))
    site.config.write_text(site.config.read_text().replace(f":{port}/", f":{between.port}/"))
    return between


@pytest.fixture
def mysql(tmp_path):
    mysqld = tool("mysql", "mysqld")
    port = free_port()
    options = [mysqld, "--no-defaults", f"--datadir={tmp_path}/mysql", "--user=root"]
    run([*options, "--initialize-insecure"])
    password = base64.b16encode(bytes(range(8))).decode()
    (tmp_path / "init.sql").write_text(f"ALTER USER root@localhost IDENTIFIED BY '{password}';")
    process = subprocess.Popen(
        [*options, f"--port={port}", "--bind-address=127.0.0.1", "--socket=socket", "--mysqlx=OFF",
         f"--init-file={tmp_path}/init.sql"], stderr=subprocess.DEVNULL)
    until(lambda: accepts(port), timeout=120)
    yield SimpleNamespace(port=lambda name: port,
                          sql=lambda database=None: connect_sql(port, "root", password, database))
    process.kill()
    process.wait()
