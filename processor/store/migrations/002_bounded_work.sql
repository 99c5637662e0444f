-- Numbers whose appointments are being planned again, a batch at a time.
CREATE TABLE IF NOT EXISTS phone_replan (
    phone_key BIGINT PRIMARY KEY,
    request CHAR(32) NOT NULL,
    replan_after VARCHAR(32) NOT NULL
);

-- Refused events that were over their quota. Unknown tenants share the empty id.
CREATE TABLE IF NOT EXISTS rejected_overflow (
    tenant_id VARCHAR(63) PRIMARY KEY,
    events BIGINT NOT NULL,
    last_at BIGINT NOT NULL
);

ALTER TABLE rejected ADD COLUMN IF NOT EXISTS awaits_tenant BOOL NOT NULL DEFAULT 0,
    ADD KEY IF NOT EXISTS awaiting (awaits_tenant, tenant_id, received_at);

ALTER TABLE finding ADD COLUMN IF NOT EXISTS tries BIGINT NOT NULL DEFAULT 0;

ALTER TABLE batch ADD COLUMN IF NOT EXISTS is_whole BOOL NOT NULL DEFAULT 1;
