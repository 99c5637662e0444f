-- The providers for which a message waits, none of which can take it.

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS parked_on VARCHAR(511) CHARACTER SET ascii COLLATE ascii_bin,
    ADD KEY IF NOT EXISTS parked (parked_on, attempted_at);
