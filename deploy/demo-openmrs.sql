-- A small database in OpenMRS's shape: only the tables and columns that the agent reads.

CREATE TABLE person (
    person_id INT PRIMARY KEY AUTO_INCREMENT,
    gender VARCHAR(50),
    birthdate DATE,
    dead BOOL NOT NULL DEFAULT 0,
    voided BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) NOT NULL UNIQUE
);

CREATE TABLE patient (
    patient_id INT PRIMARY KEY,
    voided BOOL NOT NULL DEFAULT 0
);

CREATE TABLE person_name (
    person_name_id INT PRIMARY KEY AUTO_INCREMENT,
    person_id INT NOT NULL,
    preferred BOOL NOT NULL DEFAULT 1,
    given_name VARCHAR(50),
    middle_name VARCHAR(50),
    family_name VARCHAR(50),
    voided BOOL NOT NULL DEFAULT 0,
    KEY (person_id)
) CHARACTER SET utf8mb4;

CREATE TABLE patient_identifier (
    patient_identifier_id INT PRIMARY KEY AUTO_INCREMENT,
    patient_id INT NOT NULL,
    identifier VARCHAR(50) NOT NULL,
    preferred BOOL NOT NULL DEFAULT 1,
    voided BOOL NOT NULL DEFAULT 0,
    KEY (patient_id)
);

CREATE TABLE person_attribute_type (
    person_attribute_type_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(50) NOT NULL,
    format VARCHAR(50) DEFAULT 'java.lang.String',
    retired BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) NOT NULL UNIQUE
);

CREATE TABLE person_attribute (
    person_attribute_id INT PRIMARY KEY AUTO_INCREMENT,
    person_id INT NOT NULL,
    person_attribute_type_id INT NOT NULL,
    value VARCHAR(50) NOT NULL,
    voided BOOL NOT NULL DEFAULT 0,
    KEY (person_id)
) CHARACTER SET utf8mb4;

CREATE TABLE location (
    location_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(255) NOT NULL,
    uuid CHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

CREATE TABLE appointment_service (
    appointment_service_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(50) NOT NULL,
    location_id INT,
    uuid VARCHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

CREATE TABLE patient_appointment (
    patient_appointment_id INT PRIMARY KEY AUTO_INCREMENT,
    patient_id INT NOT NULL,
    start_date_time DATETIME,
    end_date_time DATETIME,
    appointment_service_id INT DEFAULT 1,
    location_id INT,
    status VARCHAR(45) NOT NULL DEFAULT 'Scheduled',
    comments VARCHAR(255),
    appointment_kind VARCHAR(45) NOT NULL DEFAULT 'Scheduled',
    tele_health_video_link VARCHAR(255),
    related_appointment_id INT,
    date_created DATETIME,
    date_changed DATETIME,
    voided BOOL DEFAULT 0,
    uuid VARCHAR(38) NOT NULL UNIQUE,
    KEY (patient_id)
) CHARACTER SET utf8mb4;

INSERT INTO person_attribute_type (name, uuid) VALUES ('Telephone Number', UUID());
INSERT INTO location (name, uuid) VALUES ('Outpatients', UUID());
INSERT INTO appointment_service (name, location_id, uuid) VALUES ('General Medicine', 1, UUID());

CREATE TABLE relationship_type (
    relationship_type_id INT PRIMARY KEY AUTO_INCREMENT,
    a_is_to_b VARCHAR(50) NOT NULL,
    b_is_to_a VARCHAR(50) NOT NULL,
    uuid CHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

CREATE TABLE relationship (
    relationship_id INT PRIMARY KEY AUTO_INCREMENT,
    person_a INT NOT NULL,
    relationship INT NOT NULL,
    person_b INT NOT NULL,
    start_date DATETIME,
    end_date DATETIME,
    voided BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) NOT NULL UNIQUE,
    KEY (person_b)
);

INSERT INTO relationship_type (a_is_to_b, b_is_to_a, uuid)
    VALUES ('Parent', 'Child', '8d91a210-c2cc-11de-8d13-0010c6dffd0f');

CREATE TABLE visit_type (
    visit_type_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(255) NOT NULL,
    uuid CHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

INSERT INTO visit_type (name, uuid) VALUES ('Outpatient', UUID()), ('Inpatient', UUID());

CREATE TABLE visit (
    visit_id INT PRIMARY KEY AUTO_INCREMENT,
    patient_id INT NOT NULL,
    visit_type_id INT NOT NULL DEFAULT 1,
    date_started DATETIME NOT NULL,
    date_stopped DATETIME,
    voided BOOL NOT NULL DEFAULT 0,
    KEY (patient_id)
);

CREATE TABLE encounter_type (
    encounter_type_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(50) NOT NULL,
    uuid CHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

CREATE TABLE form (
    form_id INT PRIMARY KEY AUTO_INCREMENT,
    name VARCHAR(255) NOT NULL,
    uuid CHAR(38) NOT NULL UNIQUE
) CHARACTER SET utf8mb4;

CREATE TABLE encounter (
    encounter_id INT PRIMARY KEY AUTO_INCREMENT,
    encounter_type INT NOT NULL DEFAULT 1,
    patient_id INT NOT NULL,
    visit_id INT,
    form_id INT,
    location_id INT,
    encounter_datetime DATETIME NOT NULL,
    date_created DATETIME,
    voided BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) UNIQUE,
    KEY (patient_id),
    KEY (visit_id),
    KEY (encounter_datetime)
);

INSERT INTO encounter_type (name, uuid) VALUES ('Consultation', UUID()), ('Lab Results', UUID());

CREATE TABLE concept (
    concept_id INT PRIMARY KEY AUTO_INCREMENT,
    retired BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) NOT NULL UNIQUE
);

CREATE TABLE concept_name (
    concept_name_id INT PRIMARY KEY AUTO_INCREMENT,
    concept_id INT NOT NULL,
    name VARCHAR(255) NOT NULL,
    locale VARCHAR(50) NOT NULL DEFAULT 'en',
    locale_preferred BOOL NOT NULL DEFAULT 1,
    voided BOOL NOT NULL DEFAULT 0
) CHARACTER SET utf8mb4;

CREATE TABLE concept_numeric (
    concept_id INT PRIMARY KEY,
    hi_critical DOUBLE,
    low_critical DOUBLE,
    units VARCHAR(50)
);

CREATE TABLE obs (
    obs_id INT PRIMARY KEY AUTO_INCREMENT,
    person_id INT NOT NULL,
    concept_id INT NOT NULL,
    encounter_id INT,
    location_id INT,
    obs_datetime DATETIME NOT NULL,
    value_coded INT,
    value_datetime DATETIME,
    value_numeric DOUBLE,
    value_text TEXT,
    previous_version INT,
    date_created DATETIME NOT NULL,
    voided BOOL NOT NULL DEFAULT 0,
    uuid CHAR(38) NOT NULL UNIQUE,
    KEY (person_id),
    KEY (concept_id),
    KEY (encounter_id)
) CHARACTER SET utf8mb4;

INSERT INTO concept_name (concept_id, name) VALUES (1133, 'Serum potassium');
INSERT INTO concept_numeric VALUES (1133, 6.5, 2.5, 'mmol/L');
