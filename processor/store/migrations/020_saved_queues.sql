-- Set from `broker save` until `init` has put the messages back.

ALTER TABLE clinicwire ADD COLUMN IF NOT EXISTS has_saved_queues BOOL NOT NULL DEFAULT 0;
