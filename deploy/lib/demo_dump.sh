# shellcheck shell=bash
# Runs the agent on a user's own dump, and lists what each upcoming appointment would get.

# MariaDB 10.11 lacks MySQL 8's default collation, and has no use for its GTID state.
load_dump() {
    sql -e "CREATE DATABASE openmrs CHARACTER SET utf8mb4"
    gzip -cdf -- "$@" |
        LC_ALL=C sed -E '/^INSERT /!s/utf8mb4_0900_[a-z_]+/utf8mb4_general_ci/g; /^SET @@GLOBAL.GTID_PURGED/d' |
        sql --binary-mode --init-command="SET FOREIGN_KEY_CHECKS = 0, sql_mode = ''" openmrs ||
        die "the dump did not load; give the schema before the rows"
}

# The dump may have chosen a database of its own.
find_database() {
    sql -e "SELECT table_schema FROM information_schema.tables WHERE table_name = 'patient' LIMIT 1"
}

# Return dates leave a site only once the centre has answered its first heartbeat.
has_all_sources() {
    [[ $(sql clinicwire -e "SELECT heartbeat FROM site" | jq -r .returnDates) != awaiting_centre ]] &&
        is_in_sync clinic
}

nothing_is_due() {
    [[ -z $(clinicwire messages --state scheduled,queued,sending --until "$STARTED" --json) ]]
}

list_upcoming() {
    jq -rn --slurpfile messages <(clinicwire messages --json) \
        --slurpfile appointments <(clinicwire appointments --json) '
        def local: fromdate | strflocaltime("%Y-%m-%d %H:%M");
        ($messages | group_by(.appointmentUuid) | INDEX(.[0].appointmentUuid)) as $planned
        | $appointments[]
        | "\(.appointmentUuid)  \(.startDateTime | if . then local else "no date" end)  \(.status)",
          ($planned[.appointmentUuid] // [] | if length == 0 then "    no reminder: it has no date"
           else .[] | "    \(.kind) at \(.dueAt | local): \(.state)\(if .reason then " (\(.reason))" else "" end)"
           end)'
    echo "Upcoming or undated appointments: $(clinicwire appointments --json | wc -l)." \
        "Messages written to the trial file: $(wc -l <"$SENT")."
}

try_dump() {
    local database
    step "Loading the dump"
    load_dump "$@"
    database=$(find_database)
    [[ -n $database ]] || die "the dump has no patient table; dump the whole OpenMRS database"
    onboard clinic "$database" "${OPENMRS_ZONE:-$ZONE}" --timezone "$ZONE" --region "$REGION" \
        --name "Your clinic"

    step "clinicwire-agent check"
    clinicwire-agent check --config "$SCRATCH/clinic.ini" || true
    start_agent clinic
    await 900 "the agent to read it; see the check above" is_in_sync clinic
    await 900 "its return dates" has_all_sources
    STARTED=$(date -u +%FT%TZ)
    await 300 "the messages that are due" nothing_is_due

    step "Upcoming appointments, in $ZONE (--timezone), with numbers read as in $REGION (--region)"
    TZ=$ZONE list_upcoming
}
