# shellcheck shell=bash
# A made-up month at Nairobi, so that every page of the dashboard has something to show.

GATEWAY_SECRET=demo-gateway

centre_sql() {
    sql clinicwire -e "$1"
}

# desk ROUTE [JSON]: as the clinic's front desk.
desk() {
    curl -fsS --noproxy '*' -H "Authorization: Bearer $DESK_TOKEN" ${2:+--data "$2"} \
        "http://127.0.0.1:$WEB_PORT/api/v1/$1"
}

# patient_replies PHONE TEXT: signed as the webhook provider's gateway would.
patient_replies() {
    local id=$RANDOM$RANDOM now=$EPOCHSECONDS body signature
    body=$(jq -cn --arg from "$1" --arg text "$2" '{from: $from, text: $text}')
    signature=$(printf %s "$id.$now.$body" | openssl dgst -sha256 -hmac "$GATEWAY_SECRET" -binary | base64)
    curl -fsS --noproxy '*' -o /dev/null -H "webhook-id: $id" -H "webhook-timestamp: $now" \
        -H "webhook-signature: v1,$signature" --data "$body" "http://127.0.0.1:$WEB_PORT/hooks/gateway/reply"
}

set_up_programmes() {
    clinicwire provider add gateway --type webhook --set "url=http://127.0.0.1:$WEB_PORT/unused" \
        --set "secret=$GATEWAY_SECRET" --set replies=yes
    clinicwire programme add antenatal --remind 1d
    clinicwire programme add antenatal-early --remind 3d,1d
    clinicwire programme add diabetes --remind 2d
    clinicwire tenant set nairobi --programmes "Antenatal = antenatal, Diabetes = diabetes" --groups east \
        --clinical paging,reconciliation --alert-limit 1s
    clinicwire trial start early --programme antenatal --arms antenatal,antenatal-early --size 80
    centre_sql "UPDATE trial SET started_at = started_at - 60 * 86400e6;
        UPDATE tenant SET follow_up_since = follow_up_since - 60 * 86400e6"
    clinicwire tenant set nairobi --groups east,partner-a
    clinicwire tenant set jacmel --groups partner-a
}

month_has_settled() {
    [[ $(centre_sql "SELECT (SELECT count(*) FROM appointment WHERE uuid LIKE 'month-%') = 880
        AND NOT EXISTS (SELECT 1 FROM appointment WHERE attendance = 'unknown')
        AND NOT EXISTS (SELECT 1 FROM message WHERE state IN ('queued', 'sending')
                        OR state = 'scheduled' AND due_at < UNIX_TIMESTAMP() * 1e6)") == 1 ]]
}

# One in three comes on the day after a follow-up.
bring_some_back() {
    sql nairobi -e "INSERT INTO encounter (patient_id, encounter_datetime, date_created, uuid)
        SELECT p.patient_id, FROM_UNIXTIME(m.attempted_at DIV 1000000 + 86400), FROM_UNIXTIME(m.attempted_at DIV 1000000 + 86400), UUID()
        FROM clinicwire.message m JOIN clinicwire.appointment a ON a.id = m.appointment_id
        JOIN patient_appointment p ON BINARY p.uuid = a.uuid
        WHERE m.kind = 'missed' AND m.state = 'delivered' AND p.patient_id % 3 = 0
          AND m.attempted_at < (UNIX_TIMESTAMP() - 2 * 86400) * 1e6"
}

work_the_desk() {
    local phones uuids
    mapfile -t phones < <(desk "appointments?reminder=delivered&programme=diabetes&from=$(date -d '1 day' +%F)" | jq -r '.rows[].phoneNumber')
    patient_replies "${phones[0]}" 1
    patient_replies "${phones[1]}" 2
    patient_replies "${phones[2]}" "Can I come in the afternoon?"
    patient_replies "${phones[3]}" STOP
    patient_replies "${phones[4]}" 2
    patient_replies "${phones[4]}" 1
    desk call-only "$(desk appointments?reminder=waiting | jq -c '.rows[-1] | {appointmentUuid}')"
    mapfile -t uuids < <(desk overdue | jq -r '.rows[] | select(.phoneNumber) | .appointmentUuid')
    desk calls "{\"appointmentUuid\": \"${uuids[0]}\", \"outcome\": \"no_answer\"}"
    desk calls "{\"appointmentUuid\": \"${uuids[1]}\", \"outcome\": \"will_come\", \"on\": \"$(date -d '4 days' +%F)\",
        \"note\": \"Was away at a funeral.\"}"
}

# A closed day, some staff, a refused event, and a third clinic whose server has been switched off.
make_some_trouble() {
    local day
    day=$(date -d '9 days' +%F)
    clinicwire tenant pause nairobi --from "$day" --to "$day"
    clinicwire announce --tenant nairobi --on "$day" --yes --text "Nairobi Clinic is closed on $day. We will call you."
    printf 'name\nFront desk (mornings)\nFront desk (afternoons)\n' >"$SCRATCH/staff.csv"
    clinicwire people import "$SCRATCH/staff.csv" --tenant nairobi --yes 2>/dev/null
    curl -fsS --noproxy '*' --cacert "$SCRATCH/ca.pem" -K <(echo "user = admin:$PASSWORD") \
        "https://localhost:$EXTERNAL_ADMIN_PORT/api/exchanges/%2F/appointment.exchange/publish" --data \
        '{"properties": {}, "routing_key": "appointment.jacmel.CREATED", "payload_encoding": "string", "payload": "{}"}'
    sql -e "CREATE DATABASE kisumu"
    sql kisumu <"$ROOT/deploy/demo-openmrs.sql"
    onboard kisumu kisumu Africa/Nairobi --timezone Africa/Nairobi --region KE --name "Kisumu Health Centre" --groups east
    start_agent kisumu
    await 60 "kisumu to connect" is_in_sync kisumu
    halt "$SCRATCH/agent-kisumu"
}

make_up_a_month() {
    step "Making up a month at Nairobi, for the dashboard"
    {
        set_up_programmes
        DESK_TOKEN=$(clinicwire token add front-desk --tenant nairobi --json | jq -r .token)
        sql nairobi --init-command="SET @today = '$(TZ=Africa/Nairobi date +%F)'" <"$ROOT/deploy/demo-month.sql"
        await 120 "the month's messages" month_has_settled
        sql clinicwire <"$ROOT/deploy/demo-backdate.sql"
        bring_some_back
        work_the_desk
        make_some_trouble
    } >/dev/null
}
