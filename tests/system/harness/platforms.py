"""A pytest plugin that knows which tests run on which Debian release."""
import platform

import pytest

# What tests/run --platform runs, with the libraries and servers for which each was chosen.
# A file stands for its tests that are not slow.
SHARE = {
    "test_demo.py::test_the_demo_checks_itself": "the README's first command",
    "test_packages.py::test_the_packages_are_clean": "lintian, systemd",
    "test_main_path.py": "librabbitmq, RabbitMQ, MariaDB",
    "test_init.py": "MariaDB's migrations, RabbitMQ's management API",
    "test_agent_state.py": "SQLite",
    "test_agent_setup.py": "OpenSSL",
    "test_database_links.py": "Connector/C, MariaDB's snapshot isolation",
    "test_agent_intake.py": "libmicrohttpd, json-c",
    "test_rejected.py": "json-c, RabbitMQ's dead letters",
    "test_texts.py": "ICU, libphonenumber",
    "test_callbacks.py": "libmicrohttpd, GnuTLS",
    "test_sending.py::test_each_misbehaviour": "libcurl",
    "test_privacy.py": "OpenSSL",
    "test_kafka.py::test_tls_and_the_login": "librdkafka",
    "test_restore.py::test_an_unannounced": "mariadb-dump, RabbitMQ's quorum queues",
}


def debian_release():
    """12 or 13, say, and None on another system."""
    system = platform.freedesktop_os_release()
    number = system.get("VERSION_ID", "")
    return int(number) if system["ID"] == "debian" and number.isdigit() else None


def only_release(test):
    # These build earlier releases of Clinicwire, which do not run on Debian 13.
    if test.path.name.startswith("test_upgrade"):
        return 12
    marker = test.get_closest_marker("debian")
    return marker and marker.args[0]


def stands_for(entry, test):
    return test.nodeid.startswith(entry) and ("::" in entry or not test.get_closest_marker("slow"))


def share_of(tests):
    for entry in SHARE:
        if not any(stands_for(entry, test) for test in tests):
            raise pytest.UsageError(f"{entry} matches no test; correct it in {__file__}")
    return [test for test in tests if only_release(test) == debian_release()
            or not only_release(test) and any(stands_for(entry, test) for entry in SHARE)]


def pytest_addoption(parser):
    parser.addoption("--platform", action="store_true",
                     help="run only the tests of what differs between Debian releases")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("platform"):
        items[:] = share_of(items)
    for test in items:
        if only_release(test) not in (None, debian_release()):
            test.add_marker(pytest.mark.skip(reason=f"runs only on Debian {only_release(test)}"))
