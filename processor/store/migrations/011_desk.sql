-- What a front desk decides: whom to ring in place of texting, and which replies are dealt with.

CREATE TABLE IF NOT EXISTS call_only (
    person_key BIGINT PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    KEY by_tenant (tenant_id)
);

ALTER TABLE reply ADD COLUMN IF NOT EXISTS closed_by VARCHAR(200);

UPDATE reply SET closed_by = 'staff'
    WHERE needs_staff = 0 AND erased = 0 AND outcome IN ('no_write_back', 'refused', 'moved', 'begun');

-- The servers that a scheduler last found down.
ALTER TABLE inbound_progress ADD COLUMN IF NOT EXISTS servers_down VARCHAR(200);

ALTER TABLE message ADD KEY IF NOT EXISTS notices (tenant_id, kind, expires_at);
