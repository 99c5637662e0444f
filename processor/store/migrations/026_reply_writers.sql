-- Whom each reply may be from, and in which services. This decides who is shown it.

CREATE TABLE IF NOT EXISTS reply_writer (
    reply_id CHAR(32),
    tenant_id VARCHAR(63),
    -- 0 for a visit that names no service, and -1 for a writer who is no patient.
    service_key BIGINT,
    -- 0 where the patient is not known.
    person_key BIGINT,
    -- These two are the reply's, so that the row is erased with it.
    appointment_id CHAR(32) CHARACTER SET ascii COLLATE ascii_bin,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (reply_id, tenant_id, service_key, person_key),
    KEY by_person (person_key),
    KEY by_appointment (appointment_id),
    KEY by_tenant (tenant_id),
    KEY by_time (received_at)
);

-- Erased replies are hidden with the private ones, and far outnumber the rest.
ALTER TABLE reply ADD KEY IF NOT EXISTS unerased (tenant_id, erased, received_at);

-- A stored reply is filed under the visit that it names, or else under those that have its number
-- or were sent a text there. One that fits no visit gets no row, which hides it.
INSERT IGNORE INTO reply_writer
    (reply_id, tenant_id, service_key, person_key, appointment_id, received_at)
    SELECT r.id, a.tenant_id, COALESCE(a.service_key, 0),
        COALESCE(IF(either.is_uuid, a.patient_key, a.identifier_key), 0),
        r.appointment_id, r.received_at
    FROM (
        SELECT id AS reply_id, appointment_id AS visit_id FROM reply WHERE erased = 0
        UNION SELECT r.id, a.id FROM reply r JOIN appointment a ON a.phone_key = r.phone_key
            WHERE r.appointment_id IS NULL
        UNION SELECT r.id, a.id FROM reply r JOIN appointment a ON a.second_phone_key = r.phone_key
            WHERE r.appointment_id IS NULL
        UNION SELECT r.id, t.appointment_id FROM reply r JOIN attempt t ON t.phone_key = r.phone_key
            WHERE r.appointment_id IS NULL
    ) fits
    JOIN reply r ON r.id = fits.reply_id
    JOIN appointment a ON a.id = fits.visit_id AND a.keeping = 0
    JOIN (SELECT 0 AS is_uuid UNION SELECT 1) either
    WHERE a.tenant_id = COALESCE(r.tenant_id, a.tenant_id);
