-- A message that may still wait at its gateway, from which it can be taken back.

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS is_recallable BOOL NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS is_recalled BOOL NOT NULL DEFAULT 0;
