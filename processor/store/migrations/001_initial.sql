-- Times are microseconds since the epoch. Columns named *_key are keyed hashes, and sealed_* are
-- encrypted. Each statement can be run again, since MariaDB cannot undo half a migration.

CREATE TABLE IF NOT EXISTS data_key (
    purpose VARCHAR(16) PRIMARY KEY,
    wrapped VARBINARY(100) NOT NULL
);

CREATE TABLE IF NOT EXISTS provider (
    name VARCHAR(63) PRIMARY KEY,
    type VARCHAR(32) NOT NULL,
    by_email BOOL NOT NULL,
    idempotent BOOL NOT NULL,
    takes_replies BOOL NOT NULL,
    sender VARCHAR(100) NOT NULL,
    sealed_settings MEDIUMBLOB NOT NULL,
    paused BOOL NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    opened_at BIGINT,
    probe_at BIGINT,
    closed_at BIGINT,
    next_slot BIGINT,
    problem VARCHAR(200) NOT NULL DEFAULT ''
);

CREATE TABLE IF NOT EXISTS tenant (
    id VARCHAR(63) PRIMARY KEY,
    settings MEDIUMTEXT NOT NULL,
    sealed_credentials BLOB NOT NULL,
    provisioned BOOL NOT NULL DEFAULT 0,
    removing BOOL NOT NULL DEFAULT 0,
    -- How far its appointments have been planned again since its settings changed.
    replan_after VARCHAR(32),
    KEY to_replan (replan_after)
);

CREATE TABLE IF NOT EXISTS site (
    tenant_id VARCHAR(63) PRIMARY KEY,
    heartbeat TEXT,
    heard_at BIGINT,
    last_event_at BIGINT,
    earlier_run_id VARCHAR(32),
    two_agents_at BIGINT,
    clock_error BIGINT NOT NULL DEFAULT 0,
    mismatches BIGINT NOT NULL DEFAULT 0,
    resync_wanted BOOL NOT NULL DEFAULT 0,
    resyncs BIGINT NOT NULL DEFAULT 0,
    resync_at BIGINT,
    KEY to_resync (resync_wanted)
);

CREATE TABLE IF NOT EXISTS inbound_progress (
    id INT PRIMARY KEY,
    caught_up_at BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS appointment (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    uuid VARCHAR(64) NOT NULL,
    received_at BIGINT NOT NULL,
    precedence BIGINT NOT NULL,
    agent_sequence BIGINT NOT NULL,
    heard_at BIGINT NOT NULL,
    keeping TINYINT NOT NULL,
    forgotten BOOL NOT NULL,
    cancel_start BIGINT,
    sealed_facts MEDIUMBLOB NOT NULL,
    -- The rest follow from those above, and are here to be searched.
    start_at BIGINT,
    status VARCHAR(64),
    is_on BOOL NOT NULL,
    replaces_id CHAR(32),
    tally_term BIGINT NOT NULL,
    last_needed_at BIGINT NOT NULL,
    patient_key BIGINT,
    identifier_key BIGINT,
    phone_key BIGINT,
    KEY by_start (tenant_id, start_at, tally_term),
    KEY by_tenant (tenant_id, keeping),
    KEY by_uuid (uuid),
    KEY to_purge (keeping, last_needed_at),
    KEY by_patient (patient_key),
    KEY by_identifier (identifier_key),
    KEY by_phone (phone_key)
);

CREATE TABLE IF NOT EXISTS event (
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    event_key BIGINT,
    received_at BIGINT NOT NULL,
    precedence BIGINT NOT NULL,
    start_at BIGINT,
    status VARCHAR(64),
    applied BOOL NOT NULL,
    repeats BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (appointment_id, event_key)
);

CREATE TABLE IF NOT EXISTS message (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    tenant_id VARCHAR(63) NOT NULL,
    kind VARCHAR(16) NOT NULL,
    start_at BIGINT,
    wall BIGINT,
    offset_from_start BIGINT NOT NULL,
    state VARCHAR(16) NOT NULL,
    reason VARCHAR(32),
    waiting_for VARCHAR(32),
    ready_at BIGINT,
    due_at BIGINT,
    not_before BIGINT,
    wake_at BIGINT,
    expires_at BIGINT,
    attempts BIGINT NOT NULL,
    attempted_at BIGINT,
    provider VARCHAR(63),
    route VARCHAR(63),
    tries BIGINT NOT NULL,
    claim BIGINT NOT NULL,
    maybe_sent BOOL NOT NULL,
    group_key BIGINT,
    dead_letter TINYINT NOT NULL,
    KEY by_appointment (appointment_id),
    KEY by_wake (state, wake_at, tenant_id),
    KEY by_tenant (tenant_id, state, wake_at),
    KEY by_attempt (attempted_at, state, tenant_id),
    KEY by_group (group_key),
    KEY dead_letters (dead_letter)
);

CREATE TABLE IF NOT EXISTS attempt (
    message_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    number BIGINT,
    -- NULL once the tenant is removed.
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    tenant_id VARCHAR(63) NOT NULL,
    provider VARCHAR(63) NOT NULL,
    started_at BIGINT NOT NULL,
    segments INT NOT NULL,
    sealed_content BLOB,
    phone_key BIGINT,
    sender VARCHAR(100),
    ended_at BIGINT,
    outcome VARCHAR(16),
    detail VARCHAR(200),
    reference VARCHAR(80),
    cost_millionths BIGINT,
    currency VARCHAR(3),
    receipt TINYINT NOT NULL DEFAULT 0,
    PRIMARY KEY (message_id, number),
    KEY by_appointment (appointment_id, started_at),
    KEY by_phone (phone_key),
    KEY by_reference (reference),
    KEY by_tenant (tenant_id, started_at)
);

CREATE TABLE IF NOT EXISTS receipt (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    provider VARCHAR(63) NOT NULL,
    message_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    number BIGINT NOT NULL,
    reference VARCHAR(80),
    phone_key BIGINT,
    status TINYINT NOT NULL,
    detail VARCHAR(80),
    opted_out BOOL NOT NULL,
    received_at BIGINT NOT NULL,
    -- When to look for its attempt again. NULL once that is found, or given up.
    match_at BIGINT,
    KEY by_message (message_id),
    KEY by_time (received_at),
    KEY to_match (match_at)
);

CREATE TABLE IF NOT EXISTS reply (
    id CHAR(32) PRIMARY KEY,
    provider VARCHAR(63) NOT NULL,
    tenant_id VARCHAR(63),
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    phone_key BIGINT,
    received_at BIGINT NOT NULL,
    sealed_content BLOB,
    erased BOOL AS (sealed_content IS NULL) PERSISTENT,
    outcome VARCHAR(32) NOT NULL,
    detail VARCHAR(200),
    needs_staff BOOL NOT NULL,
    helped BOOL NOT NULL,
    start_at BIGINT,
    -- These three follow a request to cancel.
    follow_at BIGINT,
    issued_at BIGINT,
    issues BIGINT NOT NULL DEFAULT 0,
    KEY for_staff (needs_staff, tenant_id, received_at),
    KEY by_tenant (tenant_id, received_at),
    KEY by_appointment (appointment_id),
    KEY by_phone (phone_key),
    KEY to_follow (follow_at),
    KEY to_purge (erased, received_at)
);

CREATE TABLE IF NOT EXISTS opt_out (
    phone_key BIGINT,
    tenant_id VARCHAR(63),
    sender VARCHAR(100),
    created_at BIGINT NOT NULL,
    sealed_phone VARBINARY(100) NOT NULL,
    PRIMARY KEY (phone_key, tenant_id, sender),
    KEY by_tenant (tenant_id, created_at)
);

CREATE TABLE IF NOT EXISTS monthly_usage (
    tenant_id VARCHAR(63),
    month INT,
    segments BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, month)
);

CREATE TABLE IF NOT EXISTS rejected (
    id CHAR(16) PRIMARY KEY,
    tenant_id VARCHAR(63),
    routing_key VARCHAR(255) NOT NULL,
    reason VARCHAR(500) NOT NULL,
    received_at BIGINT NOT NULL,
    sealed_body MEDIUMBLOB NOT NULL,
    KEY by_time (received_at),
    KEY by_tenant (tenant_id, received_at)
);

CREATE TABLE IF NOT EXISTS forgotten (
    person_key BIGINT PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    KEY by_tenant (tenant_id)
);

CREATE TABLE IF NOT EXISTS task (
    tenant_id VARCHAR(63),
    kind TINYINT,
    subject VARCHAR(64),
    publish_at BIGINT NOT NULL,
    publishes BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, kind, subject),
    KEY to_publish (publish_at)
);

CREATE TABLE IF NOT EXISTS alert (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    subject VARCHAR(64) NOT NULL,
    happened_at BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    sealed_event MEDIUMBLOB,
    erased BOOL AS (sealed_event IS NULL) PERSISTENT,
    patient_key BIGINT,
    identifier_key BIGINT,
    state TINYINT NOT NULL DEFAULT 0,
    page TINYINT NOT NULL DEFAULT 0,
    backup_page TINYINT NOT NULL DEFAULT 0,
    timeout_at BIGINT,
    escalate_at BIGINT,
    call_ends_at BIGINT,
    escalated_at BIGINT,
    attending_key BIGINT,
    backup_key BIGINT,
    acknowledged_at BIGINT,
    acknowledged_by VARCHAR(200),
    KEY by_tenant (tenant_id, received_at),
    KEY by_subject (subject),
    KEY unacknowledged (acknowledged_at, erased),
    KEY to_purge (erased, received_at)
);

CREATE TABLE IF NOT EXISTS discharge (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    subject VARCHAR(64) NOT NULL,
    happened_at BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    sealed_event MEDIUMBLOB,
    erased BOOL AS (sealed_event IS NULL) PERSISTENT,
    patient_key BIGINT,
    identifier_key BIGINT,
    stored_at BIGINT,
    problem VARCHAR(200),
    KEY by_tenant (tenant_id, received_at),
    KEY to_purge (erased, stored_at)
);

CREATE TABLE IF NOT EXISTS pending_order (
    tenant_id VARCHAR(63),
    subject VARCHAR(64),
    happened_at BIGINT NOT NULL,
    closed BOOL NOT NULL,
    PRIMARY KEY (tenant_id, subject),
    KEY by_state (closed, happened_at)
);

CREATE TABLE IF NOT EXISTS finding (
    id CHAR(32) PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    kind VARCHAR(32) NOT NULL,
    subject VARCHAR(64) NOT NULL,
    open_cause CHAR(32) UNIQUE,
    opened_at BIGINT NOT NULL,
    reported_at BIGINT,
    closed_at BIGINT,
    KEY by_tenant (tenant_id, opened_at),
    KEY by_closing (closed_at)
);

CREATE TABLE IF NOT EXISTS batch (
    id CHAR(32) PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    received_at BIGINT NOT NULL,
    events BIGINT NOT NULL,
    rejected BIGINT NOT NULL DEFAULT 0,
    applied_at BIGINT,
    KEY by_tenant (tenant_id, received_at),
    KEY to_purge (applied_at)
);

CREATE TABLE IF NOT EXISTS batch_part (
    batch_id CHAR(32),
    number BIGINT,
    tenant_id VARCHAR(63) NOT NULL,
    sealed_lines MEDIUMBLOB NOT NULL,
    PRIMARY KEY (batch_id, number)
);

CREATE TABLE IF NOT EXISTS token (
    name VARCHAR(63) PRIMARY KEY,
    tenant_id VARCHAR(63),
    hash CHAR(64) NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    used_at BIGINT
);

CREATE TABLE IF NOT EXISTS audit (
    id BIGINT AUTO_INCREMENT PRIMARY KEY,
    at BIGINT NOT NULL,
    actor VARCHAR(200) NOT NULL,
    action VARCHAR(64) NOT NULL,
    subject VARCHAR(63),
    detail TEXT,
    KEY by_actor (actor, at),
    KEY by_subject (subject)
);
