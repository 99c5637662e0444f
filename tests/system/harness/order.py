"""A pytest plugin that starts the longest tests early, so that no worker is left alone with them.

xdist deals runs of neighbouring tests to each worker, so they are spread apart.
"""
import pytest


def spread_early(long, others):
    """Puts the long ones at even steps through the first half. The booted machines sort first and
    go last, since they need the other Debian's root, which its own tests have at the start."""
    ordered = list(others)
    for place, test in enumerate(reversed(long)):
        ordered.insert(place + place * len(others) // (2 * len(long)), test)
    return ordered


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    long = [test for test in items if test.get_closest_marker("long")]
    items[:] = spread_early(long, [test for test in items if test not in long])
