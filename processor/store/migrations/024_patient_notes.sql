-- What staff have learnt of a patient. It is filed under a keyed hash of who the patient is.
CREATE TABLE IF NOT EXISTS note (
    id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    person_key BIGINT NOT NULL,
    -- So that a patient whose visits are erased can still be named by their identifier.
    identifier_key BIGINT,
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    noted_at BIGINT,
    needed_until BIGINT,
    sealed_note BLOB,
    KEY by_tenant (tenant_id),
    KEY by_person (person_key),
    KEY by_identifier (identifier_key),
    KEY by_appointment (appointment_id),
    KEY to_purge (needed_until)
);

-- Who has been shown a patient, and where.
CREATE TABLE IF NOT EXISTS look (
    tenant_id VARCHAR(63) NOT NULL,
    person_key BIGINT NOT NULL,
    actor VARCHAR(200) NOT NULL,
    place VARCHAR(64) NOT NULL,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, person_key, actor, place),
    KEY to_purge (last_at)
);

INSERT IGNORE INTO look (tenant_id, person_key, actor, place, first_at, last_at)
    SELECT a.tenant_id, COALESCE(a.patient_key, a.identifier_key) AS person, actor, 'timeline', min(at), max(at)
    FROM audit STRAIGHT_JOIN appointment a ON a.uuid = audit.detail AND a.tenant_id = audit.subject
    WHERE action = 'view appointment' AND COALESCE(a.patient_key, a.identifier_key) IS NOT NULL
    GROUP BY a.tenant_id, person, actor;

-- Work of an upgrade that needs the keys, which SQL lacks. Only `init` runs while any is left.
CREATE TABLE IF NOT EXISTS conversion (name VARCHAR(64) PRIMARY KEY);

INSERT IGNORE INTO conversion (name) SELECT 'notes' FROM tenant LIMIT 1;

-- `init` seals these as marks of "call, don't text".
INSERT IGNORE INTO note (id, tenant_id, person_key, identifier_key)
    SELECT MD5(person_key), tenant_id, person_key,
        (SELECT max(identifier_key) FROM appointment WHERE patient_key = person_key)
    FROM call_only;
