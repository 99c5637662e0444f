"""Compares OpenMRS's rows, the broker's events, the attempt records and the provider's log."""
import re
from collections import Counter, defaultdict
from datetime import datetime, timezone

from harness.told import OFF, News, beliefs, is_misled

from .desk import PHONES

# For how long a job that was cleared stays good.
ALLOWANCE = 2
# The kinds that say whether a visit is on, and when.
TELLING = ("reminder", "changed", "cancelled", "confirmation")
ONCE_A_START = ("reminder", "missed", "confirmation")
# The desk gives each patient cause for one of each.
ONCE_A_PATIENT = ("reply", "staff", "announcement")
WORDS = {"cancelled": "is cancelled", "missed": "we missed you", "reply": "to confirm, reply 1"}


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp())


def start_told(world, call):
    """A message expires at its visit's start, but for those of the desk's far-off visits."""
    return world.desk.starts.get(call.appointmentUuid) or seconds(call.expiresAt)


def of_bookings(world):
    return [call for call in world.calls if call.tenantId != world.forms.site.tenant]


def of_coming_visits(world):
    return [call for call in of_bookings(world) if call.kind in TELLING]


def disagreements(world):
    found = []
    for site in world.sites:
        truth = world.forms.live() if site is world.forms.site else site.openmrs.live()
        held = site.at_centre()
        found += [uuid for uuid in truth.keys() | held.keys() if truth.get(uuid) != held.get(uuid)]
    return found


def all_told(world):
    """For each appointment, what its patient was or may have been told, oldest first."""
    unknown = {name: (began, uuid, kind, start, False) for name, began, uuid, kind, start in
               world.centre.sql("SELECT m.id, m.attempted_at / 1e6, a.uuid, m.kind,"
                                " m.start_at DIV 1000000 FROM message m JOIN appointment a"
                                " ON a.id = m.appointment_id WHERE m.state = 'unknown'"
                                " AND m.kind IN %s", TELLING)}
    certain = [(call.at, call.appointmentUuid, call.kind, start_told(world, call), True)
               for call in of_coming_visits(world) if call.id not in unknown]
    told = defaultdict(list)
    for _, uuid, kind, start, surely in sorted([*certain, *unknown.values()]):
        told[uuid].append((OFF if kind == "cancelled" else News("come", start), surely))
    return told


def truths(site):
    return {uuid: News("come", seconds(start)) if status == "Scheduled" else OFF
            for uuid, (status, start) in site.openmrs.live().items()}


def misinformed(world):
    told = all_told(world)
    return [uuid for site in [*world.busy, world.steady, world.desk.site]
            for uuid, truth in truths(site).items()
            if (told[uuid][-1][0] if told[uuid] else OFF) != truth]


def misled_and_unlisted(world):
    """This takes in deleted visits, of which no text tells."""
    told = all_told(world)
    found = []
    for site in [*world.busy, world.steady, world.desk.site]:
        truth = truths(site)
        listed = {row["appointmentUuid"] for row in world.desk.call_list(site.tenant)}
        found += [uuid for uuid in told if uuid.startswith(f"{site.tenant}-") and uuid not in listed
                  and is_misled(beliefs(told[uuid]), truth.get(uuid, OFF))]
    return found


def doubled(world):
    ids = Counter(call.id for call in world.calls)
    by_start = Counter((call.appointmentUuid, call.kind, call.expiresAt) for call in world.calls
                       if call.kind in ONCE_A_START)
    by_patient = Counter((call.to, call.kind) for call in world.calls
                         if call.kind in ONCE_A_PATIENT)
    return [key for key, count in (ids + by_start + by_patient).items() if count > 1]


def fits(world, call, status, voided, start):
    if call.kind == "cancelled":
        return status == "Cancelled" and not voided
    return (status, voided, start) == ("Scheduled", False, start_told(world, call))


def against_the_store(world):
    seen = defaultdict(list)
    for name, *state in world.centre.sql(
            "SELECT message_id, status, voided, start_at DIV 1000000 FROM witness"):
        seen[name].append(tuple(state))
    return [call.id for call in of_coming_visits(world)
            if not seen[call.id] or not fits(world, call, *seen[call.id][-1])]


def due_times(world):
    return dict(world.centre.sql(
        "SELECT id, GREATEST(min(at), LEAST(due_at, attempted_at) / 1e6) FROM message"
        " JOIN planned ON message_id = id WHERE attempted_at IS NOT NULL GROUP BY id"))


def against_the_broker(world, fell_due):
    """A message must fit the newest event that the broker had when it fell due, or a later one."""
    def is_right(call):
        events = world.witness.events[call.appointmentUuid]
        limit = fell_due.get(call.id, call.at) - ALLOWANCE
        known = max((event.version for event in events if event.at < limit), default=0)
        return any(fits(world, call, event.status, event.voided,
                        event.start and seconds(event.start))
                   for event in events if event.version >= known)
    return [call.id for call in of_coming_visits(world) if not is_right(call)]


def sought_needlessly(world, fell_due):
    events = world.witness.events

    def was_found(call):
        news = [*[event for event in events[call.appointmentUuid] if event.came_on],
                *events[f"{call.appointmentUuid}-again"]]
        return any(event.at < fell_due.get(call.id, call.at) - ALLOWANCE for event in news)
    return [call.id for call in world.calls if call.kind == "missed" and was_found(call)]


def misled(world, site):
    """Only a copy or a mass edit ever changes a standing visit."""
    return [call.id for call in world.calls
            if call.tenantId == site.tenant and call.appointmentUuid in world.standing
            and (call.kind, seconds(call.expiresAt))
            != ("reminder", world.standing[call.appointmentUuid].timestamp())]


def misrecorded(world):
    states = dict(world.centre.sql("SELECT id, state FROM message"))
    accepted = {call.id for call in world.calls}
    return ([name for name in accepted if states.get(name) not in ("sent", "unknown")]
            + [name for name, state in states.items() if state == "sent" and name not in accepted])


def misdirected(world):
    sites = {site.tenant: site for site in world.sites}

    def is_right(call):
        site = sites[call.appointmentUuid.split("-")[0]]
        start = site.openmrs.wall(datetime.fromtimestamp(start_told(world, call), timezone.utc))
        phone = world.desk.phones.get(call.appointmentUuid, site.phone)
        if call.kind in ("staff", "announcement"):
            is_worded = call.text == world.desk.typed.get((call.appointmentUuid, call.kind))
        else:
            is_worded = WORDS.get(call.kind, f"{start:%-d %B at %H:%M}") in call.text
        return (call.tenantId, call.to) == (site.tenant, phone) and is_worded
    return [call.id for call in of_bookings(world) if not is_right(call)]


def leaked(world):
    shared = [site.phone.removeprefix("+254") for site in world.sites]
    own = rf"{PHONES.removeprefix('+254')}\d{{5}}"
    # Not within an id, which has such digits now and then.
    number = re.compile(rf"\b(254|0)?({'|'.join([*shared, own])})\b")
    return [daemon.log_path.name for daemon in world.centre.daemons if number.search(daemon.log)]


def unanswered(world):
    desk = world.desk
    stored = {name for (name,) in world.centre.sql("SELECT id FROM reply")}
    fates = {(uuid, kind): (state, reason) for uuid, kind, state, reason in world.centre.sql(
        "SELECT a.uuid, m.kind, m.state, m.reason FROM message m JOIN appointment a"
        " ON a.id = m.appointment_id WHERE a.tenant_id = %s", desk.site.tenant)}
    return [*desk.replies - stored,
            *[(*key, fates.get(key)) for key in sorted(desk.owed)
              if fates.get(key, [None])[0] not in ("sent", "unknown")]]


def diverged(world):
    """Stops the centre, so that both servers hold still."""
    world.close()
    return [world.lost_replica] if world.lost_replica else world.pair.differing_tables()


def crashed(world):
    return [daemon.log_path.name for daemon in world.centre.daemons
            if not daemon.ended_on_purpose and daemon.process.poll() is not None]


def check(world, unknowns):
    assert world.calls, "nothing was sent, so there is nothing to check"
    fell_due = due_times(world)
    breaches = {
        "the centre agrees with OpenMRS": disagreements(world),
        "each patient's last message is true, or is recorded as unknown": misinformed(world),
        "whoever may believe something untrue is on the call list": misled_and_unlisted(world),
        "nothing is sent twice": doubled(world),
        "nothing is sent against what the centre had stored": against_the_store(world),
        "nothing is sent against what the broker had confirmed":
            against_the_broker(world, fell_due),
        "nobody is followed up whose visit or rebooking the broker had":
            sought_needlessly(world, fell_due),
        "nothing done in a copy of a site reaches a patient": misled(world, world.cloned),
        "no mass edit that is undone reaches a patient": misled(world, world.steady),
        "no hold outlasts its cause": world.holds(),
        "the records agree with the provider's log": misrecorded(world),
        "unknown is only for a call in flight at a fault":
            [each.id for each in unknowns if not each.cause],
        "each message has the right number and time, and no log has a number":
            misdirected(world) + leaked(world),
        "each text of a return date names a day that it had, and no time": world.forms.misworded(),
        "each patient with a return date was last told its true day": world.forms.misinformed(),
        "no process ends by itself": crashed(world),
        "each reply, answer and announcement that was acknowledged is acted on": unanswered(world),
    }
    if world.pair:
        breaches["the old primary rejoins, and has the same rows as the new"] = diverged(world)
    return breaches
