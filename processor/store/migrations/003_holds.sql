-- Holds, and the evidence that raises and lifts them.

CREATE TABLE IF NOT EXISTS hold (
    -- Empty for the whole centre.
    tenant_id VARCHAR(63),
    cause VARCHAR(32),
    id CHAR(8) NOT NULL,
    since BIGINT NOT NULL,
    released BOOL NOT NULL DEFAULT 0,
    changes_from BIGINT,
    changes_until BIGINT,
    visits BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, cause)
);

ALTER TABLE inbound_progress
    ADD COLUMN IF NOT EXISTS read_through BIGINT,
    ADD COLUMN IF NOT EXISTS advanced_at BIGINT,
    ADD COLUMN IF NOT EXISTS unreachable_at BIGINT;

INSERT IGNORE INTO inbound_progress (id, caught_up_at) VALUES (1, 0);

CREATE TABLE IF NOT EXISTS centre_clock (
    id INT PRIMARY KEY,
    trusted_at BIGINT,
    latest_at BIGINT,
    is_assumed BOOL NOT NULL DEFAULT 0
);

INSERT IGNORE INTO centre_clock (id, trusted_at) SELECT 1, caught_up_at FROM inbound_progress;

CREATE TABLE IF NOT EXISTS journal_position (
    id INT PRIMARY KEY,
    generation BIGINT NOT NULL DEFAULT 0,
    replay_wanted BOOL NOT NULL DEFAULT 0,
    restore_announced BOOL NOT NULL DEFAULT 0
);

INSERT IGNORE INTO journal_position (id) VALUES (1);

CREATE TABLE IF NOT EXISTS journal (
    number BIGINT AUTO_INCREMENT PRIMARY KEY,
    id CHAR(32) NOT NULL UNIQUE,
    generation BIGINT NOT NULL,
    -- NULL once the broker has it.
    sealed_entry MEDIUMBLOB,
    published_at BIGINT,
    KEY by_publishing (published_at)
);

CREATE TABLE IF NOT EXISTS shared_phone (
    phone_key BIGINT,
    tenant_id VARCHAR(63),
    allowed BOOL NOT NULL DEFAULT 0,
    PRIMARY KEY (phone_key, tenant_id)
);

ALTER TABLE site
    ADD COLUMN IF NOT EXISTS in_touch_at BIGINT,
    ADD COLUMN IF NOT EXISTS changed_at BIGINT,
    ADD COLUMN IF NOT EXISTS changes BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS rival_at BIGINT,
    ADD COLUMN IF NOT EXISTS tainted BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS usual_clock_error BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS witness TINYINT NOT NULL DEFAULT 0;

UPDATE site SET in_touch_at = heard_at, usual_clock_error = clock_error;

ALTER TABLE appointment
    ADD COLUMN IF NOT EXISTS changed_at BIGINT,
    ADD COLUMN IF NOT EXISTS start_before BIGINT,
    ADD KEY IF NOT EXISTS by_change (tenant_id, changed_at),
    ADD KEY IF NOT EXISTS by_phone_and_patient (phone_key, tenant_id, patient_key),
    DROP KEY IF EXISTS by_phone;

INSERT IGNORE INTO shared_phone (phone_key, tenant_id)
    SELECT phone_key, tenant_id FROM appointment WHERE phone_key IS NOT NULL
    GROUP BY phone_key, tenant_id HAVING count(DISTINCT patient_key) > 20;

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS by_hand BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS despite VARCHAR(32),
    ADD KEY IF NOT EXISTS by_hand (by_hand);
