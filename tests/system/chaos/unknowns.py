"""Traces each message that ended as unknown to the fault that made it so."""
from collections import Counter
from types import SimpleNamespace

from .world import DATABASE, PROVIDER_TIMEOUT

WORKERS = {"worker1", "worker2"}
# The longest that a role waits before it tries the database again.
RECONNECTING = 5


def cause_of(started, reason, call, on_workers, on_database):
    """None if no fault accounts for it."""
    if call and call.mood != "well":
        return f"upset_provider: {call.mood}"
    # An outcome that could not be recorded stays in flight until the database is back.
    ended = started + PROVIDER_TIMEOUT
    outages = []
    for fault in on_database:
        if fault.began < ended and started < fault.ended + RECONNECTING:
            ended = max(ended, fault.ended + RECONNECTING)
            outages.append(fault)
    struck = [fault for fault in on_workers if fault.began < ended and started < fault.ended]
    # A worker that was only frozen reports back, which gives another reason.
    if reason == "worker_died":
        struck = [fault for fault in struck if fault.kind != "freeze_process"]
    if not struck:
        return None
    # An attempt that began during a worker's fault was most likely the other worker's.
    fault = min(struck, key=lambda fault: (fault.began < started - 0.2, fault.began))
    is_down = any(outage.began < fault.began < outage.ended + 1 for outage in outages)
    return fault.kind + (", with the database out" if is_down else "")


def trace(world, history):
    calls = {call.id: call for call in world.calls}
    on_workers = [fault for fault in history if fault.targets & WORKERS]
    on_database = [fault for fault in history if DATABASE in fault.targets]
    return [SimpleNamespace(id=name, reason=reason, was_received=name in calls,
                            cause=cause_of(float(began), reason, calls.get(name), on_workers,
                                           on_database))
            for name, reason, began in world.centre.sql(
                "SELECT id, reason, attempted_at / 1e6 FROM message WHERE state = 'unknown'")]


def table(unknowns):
    totals = Counter((each.cause or "no fault", each.reason) for each in unknowns)
    received = Counter((each.cause or "no fault", each.reason) for each in unknowns
                       if each.was_received)
    rows = [("unknown, by fault", "reason", "provider had it", "had it not"),
            *[(*key, received[key], count - received[key]) for key, count in totals.most_common()]]
    return "\n".join("{:<40} {:<12} {:>15} {:>11}".format(*row) for row in rows)
