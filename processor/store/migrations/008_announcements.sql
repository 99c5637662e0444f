-- Free texts for the patients of a day.

CREATE TABLE IF NOT EXISTS announcement (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    -- Its midnight on the clinic's clock, counted as if that were UTC.
    day BIGINT NOT NULL,
    announced_at BIGINT NOT NULL,
    withdrawn BOOL NOT NULL,
    sealed_content MEDIUMBLOB NOT NULL,
    KEY by_tenant (tenant_id, day),
    KEY to_purge (day)
);

ALTER TABLE message
    ADD COLUMN IF NOT EXISTS announcement_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    ADD KEY IF NOT EXISTS by_announcement (announcement_id);
