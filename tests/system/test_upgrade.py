"""From each earlier release to this one, in either order, with nothing lost or sent twice."""
import pytest

from harness.basics import SANITIZED
from harness.estate import Estate
from harness.release import COMMITS, PROGRAMS, release, version

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("number", COMMITS, ids="0.{}.0".format)]


@pytest.fixture
def estate(number, blank_centre, hook, closing):
    filled = Estate(number, blank_centre, hook, closing)
    filled.fill()
    return filled


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_version_has_gone_up(number, program):
    assert version(SANITIZED, program) > version(release(number), program)


def test_the_centre_first_with_the_old_agent(estate):
    estate.upgrade_the_centre()
    estate.start()
    estate.site.start()
    estate.expect_caught_up()
    estate.exchange("first")

    estate.site.agent.stop()
    estate.upgrade_the_agents()
    estate.exchange("second")
    estate.expect_each_went_once()


def test_the_agent_first_with_the_old_centre(estate):
    estate.upgrade_the_agents()
    estate.carried_file = estate.export("carried-later.sync")
    estate.start()
    estate.expect_caught_up()
    estate.exchange("first")

    estate.centre.settle()
    estate.roles.stop()
    estate.upgrade_the_centre()
    estate.start()
    estate.exchange("second")
    estate.expect_each_went_once()
