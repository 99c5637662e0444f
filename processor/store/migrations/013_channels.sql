-- What a channel says of a number, and gateways that must keep calling to count as up.

ALTER TABLE receipt ADD COLUMN IF NOT EXISTS cause TINYINT NOT NULL DEFAULT 0;

ALTER TABLE attempt ADD COLUMN IF NOT EXISTS cause TINYINT NOT NULL DEFAULT 0;

ALTER TABLE provider ADD COLUMN IF NOT EXISTS call_due_at BIGINT;
