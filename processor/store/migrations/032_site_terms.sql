-- The terms that each site is owed. A site that was heard before this release is not a new one, so
-- its agent reads no return dates until somebody turns them on.

ALTER TABLE site
    ADD COLUMN IF NOT EXISTS ran_older_release BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS terms_wanted BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS offered_terms_id VARCHAR(32),
    ADD COLUMN IF NOT EXISTS terms_sends BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS terms_sent_at BIGINT,
    ADD KEY IF NOT EXISTS to_send_terms (terms_wanted);

UPDATE site SET ran_older_release = 1 WHERE heard_at IS NOT NULL OR last_event_at IS NOT NULL;

INSERT INTO site (tenant_id, ran_older_release)
    SELECT id, 1 FROM tenant WHERE EXISTS (SELECT 1 FROM appointment a WHERE a.tenant_id = tenant.id)
        OR EXISTS (SELECT 1 FROM rejected r WHERE r.tenant_id = tenant.id)
    ON DUPLICATE KEY UPDATE ran_older_release = 1;
