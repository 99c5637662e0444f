-- A made-up month at a clinic, and its next two weeks. Numbers, names and outcomes follow from each
-- row's number, so every demo is alike. @today is the clinic's date.

INSERT INTO appointment_service (appointment_service_id, name, location_id, uuid)
    VALUES (2, 'Antenatal', 1, UUID()), (3, 'Diabetes', 1, UUID());

CREATE TEMPORARY TABLE made_up AS SELECT
    1000 + seq AS id,
    @today + INTERVAL (CAST(seq % 44 AS SIGNED) - 30) DAY + INTERVAL (480 + 30 * (CRC32(seq) % 16)) MINUTE AS start_at,
    1 + CRC32(CONCAT('service', seq)) % 3 AS service,
    CRC32(CONCAT('luck', seq)) % 100 AS luck,
    CRC32(CONCAT('phone', seq)) % 100 AS phone_luck
    FROM seq_1_to_880;

INSERT INTO person (person_id, uuid) SELECT id, UUID() FROM made_up;
INSERT INTO patient (patient_id) SELECT id FROM made_up;
INSERT INTO patient_identifier (patient_id, identifier) SELECT id, CONCAT('MRN-', id) FROM made_up;

INSERT INTO person_name (person_id, given_name, family_name) SELECT id,
    IF(service = 2 OR id % 2,
       ELT(1 + id % 7, 'Amina', 'Grace', 'Wanjiru', 'Akinyi', 'Faith', 'Halima', 'Mercy'),
       ELT(1 + id % 7, 'Baraka', 'David', 'Kamau', 'Otieno', 'Peter', 'Yusuf', 'Samuel')),
    CONCAT('Demo-', id)
    FROM made_up;

-- A few have no phone, and a few have one that is a digit short.
INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
    SELECT id, 1, CONCAT(IF(phone_luck < 9, '070', '0700'), ' 00', id) FROM made_up WHERE phone_luck >= 6;

INSERT INTO patient_appointment (patient_id, start_date_time, appointment_service_id, status, uuid)
    SELECT id, start_at, service, IF(luck >= 96, 'Cancelled', 'Scheduled'), CONCAT('month-', id) FROM made_up;

-- Three in four come on the day, and some of the rest on the next.
INSERT INTO encounter (patient_id, encounter_datetime, date_created, uuid)
    SELECT id, start_at + INTERVAL (luck >= 75) DAY, start_at + INTERVAL (luck >= 75) DAY, UUID()
    FROM made_up WHERE luck < 80 AND start_at + INTERVAL (luck >= 75) DAY < @today;
