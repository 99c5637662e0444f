-- A site's unmapped services wait while a private or silent mapping matches none of them.

ALTER TABLE service
    -- The site has not sent it. It stands for a mapping that matched nothing before this rule.
    ADD COLUMN IF NOT EXISTS is_assumed BOOL NOT NULL DEFAULT 0,
    -- Its tenant may have something to be warned of, which saves opening everybody's services.
    ADD COLUMN IF NOT EXISTS needs_review BOOL NOT NULL DEFAULT 0,
    ADD KEY IF NOT EXISTS to_review (needs_review, tenant_id),
    DROP KEY IF EXISTS new_ones;

UPDATE service SET needs_review = 1 WHERE is_new;

INSERT IGNORE INTO conversion (name) SELECT 'mappings' FROM tenant LIMIT 1;
