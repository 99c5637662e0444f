-- A call made by `provider test`. Its tenant_id is empty unless the operator named one.
ALTER TABLE attempt ADD COLUMN IF NOT EXISTS is_test BOOL NOT NULL DEFAULT 0;
