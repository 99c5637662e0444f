-- Whether patients came, the counts of that which outlive their details, and trials.

ALTER TABLE appointment
    ADD COLUMN IF NOT EXISTS attendance VARCHAR(10) CHARACTER SET ascii,
    ADD COLUMN IF NOT EXISTS returned_after TINYINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS judge_at BIGINT,
    ADD COLUMN IF NOT EXISTS awaits_read BIGINT,
    ADD COLUMN IF NOT EXISTS counted BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS verdict_at BIGINT,
    ADD COLUMN IF NOT EXISTS month INT,
    ADD COLUMN IF NOT EXISTS arm_key BIGINT,
    ADD KEY IF NOT EXISTS by_attendance (tenant_id, attendance, start_at),
    ADD KEY IF NOT EXISTS to_judge (judge_at),
    ADD KEY IF NOT EXISTS awaiting_read (tenant_id, awaits_read);

-- Keys are 0 for none. A row with a currency has costs, and one without has visits.
CREATE TABLE IF NOT EXISTS attendance_count (
    tenant_id VARCHAR(63),
    month INT,
    programme_key BIGINT,
    arm_key BIGINT,
    attendance VARCHAR(10) CHARACTER SET ascii,
    returned_after TINYINT,
    currency VARCHAR(3),
    visits BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    follow_up_cost BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, month, programme_key, arm_key, attendance, returned_after, currency)
);

CREATE TABLE IF NOT EXISTS trial (
    name VARCHAR(63) PRIMARY KEY,
    programme VARCHAR(63) NOT NULL,
    arms VARCHAR(500) NOT NULL,
    size BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    stopped_at BIGINT
);

ALTER TABLE site ADD COLUMN IF NOT EXISTS visits_read_at BIGINT;

ALTER TABLE tenant ADD COLUMN IF NOT EXISTS follow_up_since BIGINT;

-- Planning again gives each appointment its attendance.
UPDATE tenant SET replan_after = '';
