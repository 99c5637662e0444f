-- Whether a message says that its visit is remote, so that a change of that can be told.

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS says_remote BOOL NOT NULL DEFAULT 0;
