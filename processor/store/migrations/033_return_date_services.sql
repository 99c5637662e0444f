-- A service that comes as a return date may have to wait until it is mapped.

ALTER TABLE service ADD COLUMN IF NOT EXISTS is_return_date BOOL NOT NULL DEFAULT 0;
