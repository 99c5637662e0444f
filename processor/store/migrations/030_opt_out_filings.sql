-- Who is shown an opt-out, whose it is, and which of a patient's words was written last.

-- A tenant's opt-out shows to staff who may see one of its services.
CREATE TABLE IF NOT EXISTS opt_out_service (
    phone_key BIGINT,
    tenant_id VARCHAR(63),
    sender VARCHAR(100),
    -- As in reply_writer.
    service_key BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (phone_key, tenant_id, sender, service_key),
    KEY by_tenant (tenant_id)
);

-- The patients who had a number when it opted out, for a merge that comes after their visits go.
CREATE TABLE IF NOT EXISTS opt_out_person (
    person_key BIGINT,
    phone_key BIGINT,
    tenant_id VARCHAR(63) NOT NULL,
    PRIMARY KEY (person_key, phone_key),
    KEY by_phone (phone_key),
    KEY by_tenant (tenant_id)
);

-- The records whose opt-outs have been passed to the record that they were merged into.
CREATE TABLE IF NOT EXISTS merged_record (
    person_key BIGINT PRIMARY KEY,
    tenant_id VARCHAR(63) NOT NULL,
    KEY by_tenant (tenant_id)
);

CREATE TABLE IF NOT EXISTS last_word (
    -- An appointment's id, or a number's key and a sender.
    topic VARCHAR(130) PRIMARY KEY,
    written_at BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    KEY by_time (received_at)
);

-- A stored opt-out that fits no visit gets no row, which hides it until a visit that shows has it.
INSERT IGNORE INTO opt_out_service (phone_key, tenant_id, sender, service_key, created_at)
    SELECT o.phone_key, o.tenant_id, o.sender, a.service_key, o.created_at FROM opt_out o
        JOIN appointment a ON a.phone_key = o.phone_key AND a.tenant_id = o.tenant_id
        WHERE a.service_key IS NOT NULL
    UNION SELECT o.phone_key, o.tenant_id, o.sender, a.service_key, o.created_at FROM opt_out o
        JOIN appointment a ON a.second_phone_key = o.phone_key AND a.tenant_id = o.tenant_id
        WHERE a.service_key IS NOT NULL;

INSERT IGNORE INTO opt_out_person (person_key, phone_key, tenant_id)
    SELECT a.patient_key, o.phone_key, o.tenant_id FROM opt_out o
        JOIN appointment a ON a.phone_key = o.phone_key AND a.tenant_id = o.tenant_id
        WHERE a.patient_key IS NOT NULL
    UNION SELECT a.patient_key, o.phone_key, o.tenant_id FROM opt_out o
        JOIN appointment a ON a.second_phone_key = o.phone_key AND a.tenant_id = o.tenant_id
        WHERE a.patient_key IS NOT NULL;

INSERT IGNORE INTO last_word (topic, written_at, received_at)
    SELECT CONCAT(phone_key, ' ', sender), created_at, created_at FROM opt_out
        WHERE tenant_id = '' AND sender <> '';
