"""How staff write to a database that may be down."""
import time

import pymysql


def persist(action):
    deadline = time.monotonic() + 300
    while True:
        try:
            return action()
        except (pymysql.OperationalError, pymysql.InterfaceError, pymysql.InternalError):
            assert time.monotonic() < deadline, "the database stays down"
            time.sleep(0.2)


def booking(site, uuid, start, phone=None):
    """For a new patient, since one patient's visits within an hour would get one text."""
    return f"""INSERT INTO person (uuid) VALUES (UUID()); SET @person = LAST_INSERT_ID();
        INSERT INTO patient (patient_id) VALUES (@person);
        INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
            VALUES (@person, {site.phone_type}, '{phone or site.phone}');
        INSERT IGNORE INTO patient_appointment (patient_id, start_date_time, uuid)
            VALUES (@person, '{start}', '{uuid}')"""
