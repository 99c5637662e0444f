-- Each change to tenants takes the next number, and each tenant has that of its last change.
-- The row with the empty id has the latest number.

CREATE TABLE IF NOT EXISTS tenant_revision (
    tenant_id VARCHAR(63) PRIMARY KEY,
    revision BIGINT NOT NULL DEFAULT 0,
    KEY by_revision (revision)
);

INSERT IGNORE INTO tenant_revision (tenant_id) SELECT id FROM tenant UNION SELECT '';
