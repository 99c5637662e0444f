-- `forget` reaches the summaries in the bucket.

ALTER TABLE discharge
    -- When a summary last began to be written.
    ADD COLUMN IF NOT EXISTS put_at BIGINT,
    ADD COLUMN IF NOT EXISTS forgotten BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS removed_at BIGINT,
    ADD KEY IF NOT EXISTS to_remove (forgotten, removed_at);

-- Earlier releases kept the summaries of forgotten patients, and erased the keys that say whose a
-- summary is. The clinical role looks at each of these once.
INSERT IGNORE INTO task (tenant_id, kind, subject, publish_at)
    SELECT tenant_id, 2, subject, 1 FROM discharge
    WHERE NOT forgotten AND (erased AND patient_key IS NULL AND identifier_key IS NULL
        OR patient_key IN (SELECT person_key FROM forgotten)
        OR identifier_key IN (SELECT person_key FROM forgotten));
