-- A demo cannot wait for a month. This writes into the centre's own tables the record that the
-- made-up visits would have had, had they been booked and reminded at the time.

SET @now = UNIX_TIMESTAMP() * 1000000, @day = 86400000000;
CREATE TEMPORARY TABLE made_up AS SELECT id, start_at FROM appointment WHERE uuid LIKE 'month-%';

UPDATE event e JOIN made_up a ON a.id = e.appointment_id SET e.received_at = a.start_at - 21 * @day;

UPDATE message m JOIN made_up a ON a.id = m.appointment_id
    SET m.state = 'sent', m.reason = NULL, m.attempts = 1, m.provider = 'trial'
    WHERE m.kind = 'reminder' AND m.reason IN ('started', 'superseded') AND m.due_at < @now
      AND m.appointment_id IN (SELECT id FROM appointment WHERE phone_key IS NOT NULL AND is_on);

UPDATE message m JOIN made_up a ON a.id = m.appointment_id SET
    m.attempted_at = LEAST(IF(m.kind = 'missed', a.start_at + m.offset_from_start, m.due_at), @now),
    m.state = CASE WHEN CRC32(m.appointment_id) % 100 < 4 THEN 'failed' WHEN CRC32(m.id) % 100 < 2 THEN 'unknown'
                   WHEN CRC32(m.id) % 100 < 12 THEN 'sent' ELSE 'delivered' END
    WHERE m.state = 'sent';
UPDATE message SET reason = IF(state = 'failed', 'undelivered', 'no_answer') WHERE state IN ('failed', 'unknown');
UPDATE message SET reason = 'attempts_exhausted', dead_letter = 2 WHERE state = 'failed' ORDER BY due_at DESC LIMIT 2;

INSERT INTO attempt (message_id, number, appointment_id, tenant_id, provider, started_at, segments, outcome,
                     cost_millionths, currency)
    SELECT m.id, 1, a.id, m.tenant_id, 'trial', m.attempted_at, 1, 'accepted', 800000, 'KES'
    FROM message m JOIN made_up a ON a.id = m.appointment_id WHERE m.attempts > 0
    ON DUPLICATE KEY UPDATE started_at = VALUES(started_at);

-- A file takes no replies, so they come back through a provider that does.
UPDATE attempt SET sender = (SELECT sender FROM provider WHERE name = 'gateway');
