-- The id under which WhatsApp knows the number of an attempt, where the two differ.
-- Meta's ids for messages hold the number too. `init` hashes those that are still of use.

CREATE TABLE IF NOT EXISTS attempt_alias (
    alias_key BIGINT,
    message_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    number BIGINT,
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    PRIMARY KEY (alias_key, message_id, number),
    KEY by_appointment (appointment_id)
);

-- The id from which the STOP came, so that the two numbers are lifted together.
ALTER TABLE opt_out
    ADD COLUMN IF NOT EXISTS alias_key BIGINT,
    ADD KEY IF NOT EXISTS by_alias (alias_key);

UPDATE receipt SET reference = NULL WHERE match_at IS NULL AND reference LIKE 'wamid.%';

-- A reminder that was skipped for a landline may now go by WhatsApp, which is channel 2.
UPDATE tenant SET replan_after = '' WHERE EXISTS (SELECT 1 FROM provider WHERE by_email = 2);
