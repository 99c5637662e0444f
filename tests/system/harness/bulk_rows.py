"""Many rows, made by SQL. Their sealed values do not open, so they are only for counting."""
import itertools
import re

BATCHES = itertools.count(1)
# Each reads `made`, which has a row for each appointment.
ROWS = """
INSERT INTO appointment (id, tenant_id, uuid, received_at, precedence, agent_sequence, heard_at,
        keeping, forgotten, sealed_facts, start_at, status, is_on, tally_term, last_needed_at,
        patient_key, identifier_key, phone_key, attendance, counted, verdict_at, month)
    SELECT id, tenant, id, at - 20 * @day, n, n, at - 20 * @day, @erased, 0, '', at, 'Scheduled',
        1, n, at, person, person, person, IF(is_past, IF(n % 5, 'came', 'missed'), 'pending'),
        @erased, at + @day, EXTRACT(YEAR_MONTH FROM FROM_UNIXTIME(at / 1e6)) FROM made;
INSERT INTO event (appointment_id, event_key, received_at, precedence, applied)
    SELECT id, n, at - 20 * @day, n, 1 FROM made;
INSERT INTO message (id, appointment_id, tenant_id, kind, start_at, offset_from_start, state,
        reason, due_at, wake_at, expires_at, attempts, attempted_at, provider, tries, claim,
        maybe_sent, dead_letter)
    SELECT id, id, tenant, 'reminder', at, 0,
        IF(is_past, IF(n % 20, 'delivered', 'failed'), 'scheduled'),
        IF(is_past AND NOT n % 20, 'undelivered', NULL), at, IF(is_past, NULL, at), at + @day / 24,
        is_past, IF(is_past, at, NULL), IF(is_past, 'hook', NULL), 0, 0, 0, 0 FROM made
    UNION ALL SELECT REVERSE(id), id, tenant, 'changed', at, 0,
        IF(is_past, 'skipped', 'scheduled'), IF(is_past, IF(n % 20, 'cancelled', 'expired'), NULL),
        at, IF(is_past, NULL, at), at + @day / 24, 0, NULL, NULL, 0, 0, 0, 0 FROM made;
INSERT INTO attempt (message_id, number, appointment_id, tenant_id, provider, started_at, segments,
        phone_key, sender, outcome, reference, cost_millionths, currency)
    SELECT id, 1, id, tenant, 'hook', at, 1, person, 'hook', 'accepted', id, 800000, 'KES'
    FROM made WHERE is_past;
INSERT INTO receipt (id, provider, message_id, number, status, opted_out, received_at)
    SELECT id, 'hook', id, 1, 1, 0, at FROM made WHERE is_past AND NOT @erased;
DELETE FROM made WHERE NOT is_past OR n % 4;
INSERT INTO reply (id, provider, tenant_id, appointment_id, phone_key, received_at, sealed_content,
        outcome, needs_staff, helped)
    SELECT id, 'hook', tenant, id, person, at, sealed, 'confirmed', 0, 0 FROM made;
INSERT INTO reply_writer (reply_id, tenant_id, service_key, person_key, appointment_id, received_at)
    SELECT id, tenant, 0, person, id, at FROM made WHERE NOT @erased;
INSERT INTO audit (at, actor, action, subject)
    SELECT at, 'token front-desk', 'view calls', tenant FROM made;
INSERT INTO alert (id, tenant_id, subject, happened_at, received_at, sealed_event, patient_key,
        state, acknowledged_at)
    SELECT id, tenant, id, at, at, sealed, person, 2, at FROM made;
INSERT INTO discharge (id, tenant_id, subject, happened_at, received_at, sealed_event, patient_key,
        stored_at)
    SELECT id, tenant, id, at, at, sealed, person, at FROM made;
INSERT INTO pending_order SELECT tenant, id, at, 1 FROM made;
INSERT INTO finding (id, tenant_id, kind, subject, opened_at, reported_at, closed_at)
    SELECT id, tenant, 'pending_order', id, at, at, at FROM made;
INSERT INTO batch (id, tenant_id, received_at, events, applied_at)
    SELECT id, tenant, at, 1, at FROM made;
"""
UNFINISHED_BUSINESS = """
UPDATE reply JOIN made USING (id) SET needs_staff = 1;
UPDATE alert JOIN made USING (id) SET state = 0, acknowledged_at = NULL;
UPDATE finding JOIN made USING (id) SET closed_at = NULL;
UPDATE message JOIN made USING (id) SET dead_letter = 2 WHERE state = 'failed';
INSERT INTO rejected (id, tenant_id, routing_key, reason, received_at, sealed_body)
    SELECT LEFT(id, 16), tenant, 'appointment.other.CREATED', 'not JSON', at, '' FROM made;
INSERT INTO opt_out (phone_key, tenant_id, sender, created_at, sealed_phone)
    SELECT person, tenant, 'hook', at, '' FROM made;
INSERT INTO opt_out (phone_key, tenant_id, sender, created_at, sealed_phone)
    SELECT person, '', 'hook', at, '' FROM made;
INSERT INTO shared_phone (phone_key, tenant_id) SELECT person, tenant FROM made;
INSERT INTO site (tenant_id) SELECT id FROM made;
"""


def add_appointments(centre, count, tenant, days, erased, rows=ROWS):
    """Spread evenly over `days`, a first and a last counted from now. `tenant` is SQL."""
    first, last = days
    tables = ", ".join(set(re.findall(r"INTO (\w+)", rows)))
    script = f"""
        SET @day = 86400000000, @now = UNIX_TIMESTAMP() * 1000000, @erased = {int(erased)},
            @batch = {next(BATCHES)} * 10000000;
        CREATE TEMPORARY TABLE made (id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY)
        SELECT *, at < @now AS is_past FROM (
            SELECT seq AS n, MD5(@batch + seq) AS id, {tenant} AS tenant,
                IF(@erased, NULL, @batch + seq) AS person, IF(@erased, NULL, 'x') AS sealed,
                @now + ROUND(({first} + {last - first} * (seq - 0.5e0) / {count}) * @day) AS at
            FROM seq_1_to_{count}) spread;
        {rows}
        ANALYZE TABLE {tables}"""
    centre.sql(script)


def add_history(centre, count, erased):
    add_appointments(centre, count, "'clinic'", (-300, -100), erased)


def add_current_visits(centre, count):
    """None falls due while a test runs."""
    for days in ((-1.5, -0.5), (1, 2)):
        add_appointments(centre, count, "'other'", days, False)


def add_work_elsewhere(centre, count):
    """Another tenant's visits of these days, and all else that a large centre has waiting."""
    add_appointments(centre, count, "'other'", (-2, 2), False, ROWS + UNFINISHED_BUSINESS)
