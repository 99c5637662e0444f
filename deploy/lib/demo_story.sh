# shellcheck shell=bash
# Three clinics, with a booking, a move, a cancellation, programmes, a closure, an outage, an alert,
# a missed visit and a return date. Each result is checked.

declare -A CLINIC_ZONE=([nairobi]=Africa/Nairobi [jacmel]=America/Port-au-Prince [gulu]=Africa/Kampala)
# A server's zone need not be its clinic's.
declare -A STORED_ZONE=([nairobi]=Africa/Nairobi [jacmel]=UTC [gulu]=Africa/Kampala)
OUTAGE_BOOKINGS=20

# It is a quarter past or to the hour, since a visit at midnight would be one with no time.
hours_from_now() {
    echo $((($(date +%s) / 1800 + 2 * $1) * 1800 + 900))
}

stored_time() {
    TZ=${STORED_ZONE[$1]} date -d "@$2" '+%F %T'
}

# Prints the SQL that registers a patient with this phone, whose id it leaves in @id.
new_patient() {
    echo "INSERT INTO person (uuid) VALUES (UUID());
        SET @id = LAST_INSERT_ID();
        INSERT INTO patient (patient_id) VALUES (@id);
        INSERT INTO person_name (person_id, given_name, family_name) VALUES (@id, 'Patient', @id);
        INSERT INTO patient_identifier (patient_id, identifier) VALUES (@id, CONCAT('MRN-', @id));
        INSERT INTO person_attribute (person_id, person_attribute_type_id, value) VALUES (@id, 1, '$1')"
}

# book CLINIC UUID PHONE START [SERVICE_ID]
book() {
    sql "$1" -e "$(new_patient "$3");
        INSERT INTO patient_appointment (patient_id, start_date_time, uuid, appointment_service_id)
            VALUES (@id, '$(stored_time "$1" "$4")', '$2', ${5:-1})"
}

has_sent() {
    (($(wc -l <"$SENT") >= $1))
}

# expect_next UUID KIND PHONE CLINIC START: prints the next message, which must say just that.
expect_next() {
    local message hour
    SEEN=$((SEEN + 1))
    await 60 "the $2 message" has_sent "$SEEN"
    message=$(sed -n "${SEEN}p" "$SENT")
    hour=$(TZ=${CLINIC_ZONE[$4]} date -d "@$5" +%H:%M)
    jq -r '"   \(.to)  \(.text)"' <<<"$message"
    [[ $(jq -r '"\(.appointmentUuid) \(.kind) \(.to) \(.text)"' <<<"$message") == "$1 $2 $3 "*"$hour"* ]] ||
        die "expected a $2 message to $3 that names $hour"
}

open_clinics() {
    local clinic
    for clinic in nairobi jacmel gulu; do
        sql -e "CREATE DATABASE $clinic"
        sql "$clinic" <"$ROOT/deploy/demo-openmrs.sql"
    done
    # Gulu has no appointments module. It has UgandaEMR's "Return date" on its forms.
    sql gulu -e "DROP TABLE patient_appointment, appointment_service;
        INSERT INTO concept (concept_id, uuid) VALUES (5096, 'dcac04cf-30ab-102d-86b0-7a5022ba4115');
        INSERT INTO encounter_type (encounter_type_id, name, uuid) VALUES (9, 'ART Card', UUID())"
    # With no quiet hours, the demo works at any time of day.
    onboard nairobi nairobi "${STORED_ZONE[nairobi]}" --timezone "${CLINIC_ZONE[nairobi]}" \
        --name "Nairobi Clinic" --region KE --quiet none --notice-delay 1s \
        --clinical paging --attending 0711000001 --backup 0711000002
    onboard jacmel jacmel "${STORED_ZONE[jacmel]}" --timezone "${CLINIC_ZONE[jacmel]}" \
        --name "Clinique de Jacmel" --region HT --language fr --quiet none --notice-delay 1s
    onboard gulu gulu "${STORED_ZONE[gulu]}" --timezone "${CLINIC_ZONE[gulu]}" \
        --name "Gulu Health Centre" --region UG --quiet none --remind 1w
    for clinic in nairobi jacmel gulu; do
        start_agent "$clinic"
        await 60 "$clinic to connect" is_in_sync "$clinic"
    done
    clinicwire tenant list
}

is_stored() {
    clinicwire appointments --json | jq -se "any(.appointmentUuid == \"$1\")" >/dev/null
}

show_programmes() {
    sql jacmel -e "INSERT INTO appointment_service (name, uuid) VALUES ('ART', UUID()), ('GBV', UUID())"
    printf '[fr]\nreminder = À bientôt : {date}[ à {time}].\n' >"$SCRATCH/neutral.ini"
    {
        clinicwire programme add art --remind 1w,1d --templates-file "$SCRATCH/neutral.ini" --private yes
        clinicwire programme add silent --remind none
        clinicwire tenant set jacmel --programmes "ART = art, GBV = silent"
    } >/dev/null
    book jacmel visit-3 "3400-0003" "$1" 2
    book jacmel visit-4 "3400-0004" "$1" 3
    expect_next visit-3 reminder +50934000003 jacmel "$1"
    await 60 "the silent booking" is_stored visit-4
    clinicwire why visit-4 | grep 'programme is silent' | head -n 1 | sed 's/^ */   +50934000004  /'
}

show_closure() {
    local day
    day=$(TZ=${CLINIC_ZONE[jacmel]} date -d "@$1" +%F)
    book jacmel visit-5 "3400-0005" "$1"
    expect_next visit-5 reminder +50934000005 jacmel "$1"
    clinicwire tenant pause jacmel --from "$day" --to "$day" | grep 'already told' | sed 's/^/   /'
    clinicwire announce --tenant jacmel --on "$day" --yes \
        --text "Clinique de Jacmel : fermée ce jour-là. Ne venez pas à $(TZ=${CLINIC_ZONE[jacmel]} date -d "@$1" +%H:%M)." >/dev/null
    expect_next visit-5 announcement +50934000005 jacmel "$1"
}

has_backlog() {
    [[ $(clinicwire-agent status --json --config "$SCRATCH/nairobi.ini" | jq .backlog) == "$1" ]]
}

show_outage() {
    local number
    "$ROOT/deploy/servers" kill "$SCRATCH" external
    for ((number = 10; number < 10 + OUTAGE_BOOKINGS; number++)); do
        book nairobi "outage-$number" "07000000$number" "$1"
    done
    await 60 "the agent to capture them" has_backlog "$OUTAGE_BOOKINGS"
    clinicwire-agent status --config "$SCRATCH/nairobi.ini" | grep Backlog | sed 's/^/   /'

    step "The broker is back"
    "$ROOT/deploy/servers" start "$SCRATCH" external
    await 90 "their reminders" has_sent $((SEEN + OUTAGE_BOOKINGS))
    await 60 "the backlog to go" has_backlog 0
    await 60 "the site to be in sync" is_in_sync nairobi
    local reminders patients
    reminders=$(grep -c outage- "$SENT")
    patients=$(grep outage- "$SENT" | jq .to | sort -u | wc -l)
    echo "   $reminders reminders went to $patients patients."
    ((reminders == OUTAGE_BOOKINGS && patients == OUTAGE_BOOKINGS)) || die "expected one for each booking"
}

show_escalation() {
    local pages
    sql nairobi -e "SET @now = '$(stored_time nairobi "$(date +%s)")';
        INSERT INTO obs (person_id, concept_id, location_id, obs_datetime, date_created, value_numeric, uuid)
            VALUES (1, 1133, 1, @now, @now, 7.1, 'result-1')"
    SEEN=$((SEEN + 2))
    await 60 "the page and its escalation" has_sent "$SEEN"
    pages=$(tail -n 2 "$SENT")
    jq -r '"   \(.to)  \(.text)"' <<<"$pages"
    [[ $(jq -j '"\(.kind) \(.to) "' <<<"$pages") == "page +254711000001 escalation +254711000002 " ]] ||
        die "expected a page to the attending, and then one to the backup"
}

has_returned() {
    [[ $(clinicwire report attendance --tenant nairobi --json 2>/dev/null | jq .returnedAfterText) == 1 ]]
}

show_missed_visit() {
    clinicwire tenant set nairobi --follow-up 1d,7d,28d >/dev/null
    # A demo cannot wait for days, so follow-up has been on for a week, and paper is never late.
    sql clinicwire -e "UPDATE tenant SET follow_up_since = follow_up_since - 7 * 86400e6"
    clinicwire tenant set nairobi --missed-after 0s >/dev/null
    book nairobi visit-6 "0700 000006" "$(hours_from_now -72)"
    SEEN=$((SEEN + 1))
    await 60 "the follow-up" has_sent "$SEEN"
    tail -n 1 "$SENT" | jq -er 'select(.appointmentUuid == "visit-6" and .kind == "missed") | "   \(.to)  \(.text)"' ||
        die "expected a follow-up of visit-6"
    clinicwire overdue --tenant nairobi

    step "The patient comes back"
    sql nairobi -e "SET @now = '$(stored_time nairobi "$(date +%s)")';
        INSERT INTO encounter (patient_id, encounter_type, encounter_datetime, date_created, uuid)
            SELECT patient_id, 1, @now, @now, UUID() FROM patient_appointment WHERE uuid = 'visit-6'"
    await 60 "the return to be counted" has_returned
    clinicwire report attendance --tenant nairobi
}

# write_form UUID DAYS_AGO DAYS_AHEAD: a visit of Gulu's patient, whose form gives a return date.
write_form() {
    sql gulu -e "SET @today = DATE('$(stored_time gulu "$(date +%s)")');
        SET @then = @today - INTERVAL $2 DAY;
        INSERT INTO encounter (patient_id, encounter_type, encounter_datetime, date_created, uuid)
            VALUES (1, 9, @then, @then, '$1');
        INSERT INTO obs (person_id, concept_id, encounter_id, obs_datetime, date_created, value_datetime, uuid)
            VALUES (1, 5096, LAST_INSERT_ID(), @then, @then, @today + INTERVAL $3 DAY, UUID())"
}

has_come_early() {
    clinicwire appointments --tenant gulu --json | jq -se 'any(.attendance == "came")' >/dev/null
}

show_return_date() {
    local day
    day=$(LC_ALL=C TZ=${CLINIC_ZONE[gulu]} date -d '+4 days' '+%-d %B.')
    sql gulu -e "$(new_patient "0772 000007")"
    write_form form-1 86 4
    SEEN=$((SEEN + 1))
    await 60 "the reminder" has_sent "$SEEN"
    tail -n 1 "$SENT" | jq -er --arg day "$day" 'select(.text | endswith($day)) | "   \(.to)  \(.text)"' ||
        die "expected a reminder that names $day and no time"

    step "The patient comes early, and a new form gives a new date"
    write_form form-2 0 90
    await 60 "the visit to be counted" has_come_early
    clinicwire appointments --tenant gulu
}

tell_story() {
    local soon later
    SEEN=0
    soon=$(hours_from_now 20)
    later=$(hours_from_now 72)
    step "Onboarding three clinics"
    open_clinics

    step "A booking at each, within 24 hours, so the first reminder is due"
    book nairobi visit-1 "0700 000001" "$soon"
    expect_next visit-1 reminder +254700000001 nairobi "$soon"
    book jacmel visit-2 "3400-0002" "$soon"
    expect_next visit-2 reminder +50934000002 jacmel "$soon"

    step "Nairobi moves its appointment"
    sql nairobi -e "UPDATE patient_appointment SET start_date_time = '$(stored_time nairobi "$later")'"
    expect_next visit-1 changed +254700000001 nairobi "$later"

    step "Jacmel cancels its appointment"
    sql jacmel -e "UPDATE patient_appointment SET status = 'Cancelled'"
    expect_next visit-2 cancelled +50934000002 jacmel "$soon"

    step "Jacmel puts one service in a private programme with neutral words, and one in a silent one"
    show_programmes "$soon"

    step "Jacmel closes for a day on which it has told patients to come"
    show_closure "$soon"

    step "The broker is killed, and Nairobi books $OUTAGE_BOOKINGS more"
    show_outage "$soon"
    SEEN=$((SEEN + OUTAGE_BOOKINGS))

    step "A critical result at Nairobi, which the attending physician does not acknowledge"
    show_escalation

    step "A patient at Nairobi was due three days ago, and no visit is recorded"
    show_missed_visit

    step "Gulu books nothing. A clinician there writes a return date on the patient's form"
    show_return_date

    step "clinicwire why visit-1"
    clinicwire why visit-1
    (($(wc -l <"$SENT") == SEEN)) || die "something was sent that should not be"
    step "Every message was right, and none was lost or sent twice"
}
