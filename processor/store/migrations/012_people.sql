-- People who are invited to the dashboard, and the devices on which they are signed in.

CREATE TABLE IF NOT EXISTS staff_member (
    name_key VARCHAR(200) PRIMARY KEY,
    id CHAR(32) NOT NULL UNIQUE,
    name VARCHAR(63) NOT NULL,
    role VARCHAR(16) NOT NULL,
    tenants TEXT,
    tenant_groups TEXT,
    programmes TEXT,
    invited_by VARCHAR(200) NOT NULL,
    -- NULL once it has been used.
    invitation_hash CHAR(64) UNIQUE,
    invitation_expires_at BIGINT
);

CREATE TABLE IF NOT EXISTS staff_sign_in (
    hash CHAR(64) PRIMARY KEY,
    member_id CHAR(32) NOT NULL,
    used_at BIGINT NOT NULL,
    KEY by_member (member_id)
);
