"""`forget` reaches the bucket."""
import threading

import pytest

from harness.basics import iso, now, until, until_equal
from harness.peers import Link
from harness.upgrade import set_up_on_release, upgrade
from test_clinical_sources import Minio

pytestmark = pytest.mark.slow


class SlowWrites(Link):
    """Keeps a PUT on its way until it is let go, and delivers it even if its sender has died."""

    def __init__(self, target):
        self.goes, self.caught, self.stored = (threading.Event() for _ in range(3))
        self.goes.set()
        super().__init__(target)

    def catch(self, write):
        for each in (self.goes, self.caught, self.stored):
            each.clear()
        write()
        assert self.caught.wait(60)

    def let_go(self):
        self.goes.set()
        assert self.stored.wait(60)

    def receive(self, source):
        data = super().receive(source)
        if data.startswith(b"PUT"):
            self.caught.set()
            self.goes.wait()
        if data.startswith(b"HTTP/1.1 200"):
            self.stored.set()
        if not data and self.caught.is_set():
            self.stored.wait(60)
        return data


def discharge(centre, name, patient):
    centre.publish({"encounterId": name, "timestamp": iso(now()), "patientUuid": f"uuid-{patient}",
                    "patientIdentifier": patient}, prefix="clinical", kind="DISCHARGE")


def states(centre):
    return {row["encounterId"]: row.get("state") for row in centre.quick.rows("discharges")}


def forget(centre, patient):
    return centre.cli("forget", "--tenant=clinic", f"--patient={patient}", "--yes")


def store_and_purge(centre, minio, **patients):
    for name, patient in patients.items():
        discharge(centre, name, patient)
    until_equal(lambda: centre.sql("SELECT count(stored_at) FROM discharge"), [(len(patients),)])
    assert minio.summaries() == sorted(patients)
    centre.sql("UPDATE discharge SET stored_at = stored_at - 20 * 86400e6")
    centre.start("scheduler")
    until_equal(lambda: centre.sql("SELECT min(erased) FROM discharge"), [(1,)])


def test_summaries_go_though_purged_unreachable_or_being_written(centre, closing):
    minio = closing(Minio(centre.folder))
    link = closing(SlowWrites(minio.port))
    storage = {**minio.settings, "s3_url": f"http://127.0.0.1:{link.port}/summaries"}
    centre.quick.add_tenant(clinical="discharge")
    centre.start("inbound")
    clinical = centre.start("clinical", **storage)
    store_and_purge(centre, minio, old="MRN-1", kept="MRN-9")

    link.cut()
    assert "still in storage: 1" in forget(centre, "MRN-1")
    until(lambda: any(row["state"] == "deleting" and "does not answer" in (row["problem"] or "")
                      for row in centre.quick.rows("discharges")))
    link.mend()
    discharge(centre, "later", "MRN-1")
    until_equal(lambda: states(centre), {"old": "deleted", "later": "deleted", "kept": "stored"})
    assert minio.summaries() == ["kept"]

    link.catch(lambda: discharge(centre, "racing", "MRN-2"))
    forget(centre, "MRN-2")
    link.let_go()
    until(lambda: any(row["encounterId"] == "racing" and row["storedAt"] and row["deletedAt"]
                      for row in centre.quick.rows("discharges")))
    assert minio.summaries() == ["kept"]

    link.catch(lambda: discharge(centre, "orphan", "MRN-3"))
    clinical.kill()
    forget(centre, "MRN-3")
    centre.start("clinical", **minio.settings)
    until_equal(lambda: states(centre)["orphan"], "deleted")
    link.let_go()
    centre.sql("UPDATE discharge SET put_at = put_at - 60e6;"
               " UPDATE task SET publish_at = publish_at - 60e6")
    until_equal(minio.summaries, ["kept"])
    until_equal(lambda: centre.sql("SELECT count(*) FROM task"), [(0,)])


@pytest.mark.debian(12)
def test_summaries_that_an_earlier_release_lost_track_of_go_too(blank_centre, hook, closing):
    centre = set_up_on_release(2, blank_centre, hook)
    minio = closing(Minio(centre.folder))
    centre.add_tenant(clinical="discharge")
    centre.start("inbound", "clinical", **minio.settings)
    store_and_purge(centre, minio, before="MRN-1", after="MRN-2", kept="MRN-9")
    forget(centre, "MRN-1")
    for daemon in centre.daemons:
        daemon.stop()

    upgrade(centre, "discharges")
    centre.start("clinical", **minio.settings)
    until_equal(minio.summaries, ["after", "kept"])
    until_equal(lambda: centre.sql("SELECT count(*) FROM task"), [(0,)])
    forget(centre, "MRN-2")
    until_equal(minio.summaries, ["kept"])
