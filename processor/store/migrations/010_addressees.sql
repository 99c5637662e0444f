-- Which patient, at which number, each message went to and each reply came from.

ALTER TABLE appointment ADD COLUMN IF NOT EXISTS addressee INT NOT NULL DEFAULT 0;

ALTER TABLE reply ADD COLUMN IF NOT EXISTS addressee INT NOT NULL DEFAULT 0;

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS addressee INT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS went_astray BOOL NOT NULL DEFAULT 0;

-- A number that was corrected before now puts its patient on the call list, and sends nothing.
UPDATE appointment a
    JOIN message m ON m.appointment_id = a.id
    JOIN attempt t ON t.message_id = m.id AND t.number = m.attempts
    SET m.went_astray = 1
    WHERE a.start_at > UNIX_TIMESTAMP() * 1000000 AND t.phone_key <> COALESCE(a.phone_key, 0);

UPDATE message m JOIN message sent ON sent.group_key = m.group_key SET m.went_astray = 1
    WHERE sent.went_astray AND m.reason = 'combined';
