-- Tenants are dealt among 16 shards. inbound_progress has a row for each, with its number as id.

ALTER TABLE tenant
    ADD COLUMN IF NOT EXISTS shard TINYINT NOT NULL DEFAULT 1,
    ADD KEY IF NOT EXISTS by_shard (shard);

UPDATE tenant JOIN (SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS place FROM tenant) dealt
    USING (id) SET shard = 1 + (place - 1) MOD 16;

ALTER TABLE inbound_progress ADD COLUMN IF NOT EXISTS sorted_at BIGINT;

INSERT IGNORE INTO inbound_progress (id, caught_up_at)
    SELECT DISTINCT shard, caught_up_at FROM tenant, inbound_progress first WHERE first.id = 1;

ALTER TABLE hold ADD COLUMN IF NOT EXISTS spared BIGINT NOT NULL DEFAULT 0;
