-- A STOP from a patient's second number finds their appointments too.
ALTER TABLE appointment
    ADD COLUMN IF NOT EXISTS second_phone_key BIGINT,
    ADD KEY IF NOT EXISTS by_second_phone (second_phone_key);

-- Planning again fills it in, and reads each stored number by today's rules.
UPDATE tenant SET replan_after = '';

-- The operator's numbering file by which stored numbers were last read.
CREATE TABLE IF NOT EXISTS numbering (
    id INT PRIMARY KEY,
    digest VARCHAR(64) NOT NULL
);

INSERT IGNORE INTO numbering (id, digest) VALUES (1, '');
