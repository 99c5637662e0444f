-- Indexes by which a command or a page reads only what it shows, and figures too large to count
-- for each page.

ALTER TABLE appointment
    ADD KEY IF NOT EXISTS by_arrival (tenant_id, received_at),
    ADD KEY IF NOT EXISTS by_version (tenant_id, precedence);

-- A message that has ended has no wake_at, so those of each outcome are in order of expires_at.
ALTER TABLE message
    DROP KEY IF EXISTS by_wake,
    ADD KEY by_wake (state, wake_at, expires_at, tenant_id, due_at, attempted_at, reason),
    DROP KEY IF EXISTS by_tenant,
    ADD KEY by_tenant (tenant_id, state, wake_at, expires_at),
    DROP KEY IF EXISTS by_attempt,
    ADD KEY by_attempt (tenant_id, attempted_at, state),
    DROP KEY IF EXISTS dead_letters,
    ADD KEY dead_letters (dead_letter, tenant_id, due_at),
    ADD KEY IF NOT EXISTS by_due (tenant_id, due_at);

ALTER TABLE reply
    ADD KEY IF NOT EXISTS by_time (received_at),
    ADD KEY IF NOT EXISTS waiting (needs_staff, received_at);

ALTER TABLE opt_out ADD KEY IF NOT EXISTS by_time (created_at);

ALTER TABLE shared_phone ADD KEY IF NOT EXISTS by_tenant (tenant_id, allowed);

ALTER TABLE rejected
    ADD COLUMN IF NOT EXISTS is_critical BOOL
        AS (UPPER(routing_key) LIKE '%.CRITICAL_RESULT') PERSISTENT,
    ADD KEY IF NOT EXISTS critical (is_critical, tenant_id, received_at);

ALTER TABLE alert
    DROP KEY IF EXISTS unacknowledged,
    ADD KEY unacknowledged (acknowledged_at, erased, tenant_id),
    ADD KEY IF NOT EXISTS by_time (received_at),
    ADD KEY IF NOT EXISTS by_patient (patient_key),
    ADD KEY IF NOT EXISTS by_identifier (identifier_key);

ALTER TABLE discharge
    ADD KEY IF NOT EXISTS by_time (received_at),
    ADD KEY IF NOT EXISTS by_patient (patient_key),
    ADD KEY IF NOT EXISTS by_identifier (identifier_key);

ALTER TABLE finding
    DROP KEY IF EXISTS by_closing,
    ADD KEY by_closing (closed_at, tenant_id),
    ADD KEY IF NOT EXISTS by_time (opened_at);

ALTER TABLE batch ADD KEY IF NOT EXISTS by_time (received_at);

CREATE TABLE IF NOT EXISTS kept_figure (
    name VARCHAR(32) PRIMARY KEY,
    counted_at BIGINT NOT NULL,
    -- How long after that it is counted again.
    lasts BIGINT NOT NULL,
    -- NULL if it is small enough to count whenever it is asked for.
    content MEDIUMTEXT
);
