-- The centre's tally of each site, kept up as appointments change. A missing row is counted anew.

CREATE TABLE IF NOT EXISTS tally (
    tenant_id VARCHAR(63) PRIMARY KEY,
    cutoff BIGINT NOT NULL,
    visits BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    counted_at BIGINT NOT NULL
);
