-- Runs of refusals, which tell a provider's fault from a bad number.

ALTER TABLE provider
    ADD COLUMN IF NOT EXISTS refusal BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS refused BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS refused_marks VARCHAR(40) NOT NULL DEFAULT '',
    ADD COLUMN IF NOT EXISTS refusing_since BIGINT,
    ADD COLUMN IF NOT EXISTS round_began BIGINT,
    ADD COLUMN IF NOT EXISTS cleared_at BIGINT,
    ADD COLUMN IF NOT EXISTS revive_from BIGINT;

ALTER TABLE message ADD COLUMN IF NOT EXISTS refused_at BIGINT;
