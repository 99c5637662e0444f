-- Programmes, and the services that tenants map to them.

CREATE TABLE IF NOT EXISTS programme (
    name VARCHAR(63) PRIMARY KEY,
    settings MEDIUMTEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS service (
    number BIGINT AUTO_INCREMENT PRIMARY KEY,
    service_key BIGINT NOT NULL UNIQUE,
    tenant_id VARCHAR(63) NOT NULL,
    sealed_names BLOB NOT NULL,
    is_new BOOL NOT NULL,
    KEY by_tenant (tenant_id),
    KEY new_ones (is_new, tenant_id)
);

ALTER TABLE appointment
    ADD COLUMN IF NOT EXISTS service_key BIGINT,
    ADD COLUMN IF NOT EXISTS programme_key BIGINT;

ALTER TABLE token ADD COLUMN IF NOT EXISTS programmes TEXT;

-- Planning again fills in the services.
UPDATE tenant SET replan_after = '';
