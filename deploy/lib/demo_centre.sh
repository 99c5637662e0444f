# shellcheck shell=bash
# The demo's centre and agents. All of it lives in $SCRATCH.

step() {
    printf '\n== %s\n' "$*"
}

sql() {
    mariadb "--defaults-file=$SCRATCH/client.cnf" --default-character-set=utf8mb4 -N "$@"
}

start_centre() {
    "$ROOT/deploy/servers" start "$SCRATCH"
    # shellcheck disable=SC1091  # written by deploy/servers
    source "$SCRATCH/servers.env"
    cat >"$CLINICWIRE_CONFIG" <<INI
database_url = mariadb://admin:$PASSWORD@127.0.0.1:$MARIADB_PORT/clinicwire
external_broker_url = amqps://admin:$PASSWORD@localhost:$EXTERNAL_PORT
internal_broker_url = amqps://admin:$PASSWORD@localhost:$INTERNAL_PORT
external_admin_url = https://admin:$PASSWORD@localhost:$EXTERNAL_ADMIN_PORT
internal_admin_url = https://admin:$PASSWORD@localhost:$INTERNAL_ADMIN_PORT
ca_file = $SCRATCH/ca.pem
key_file = $SCRATCH/master.key
http_listen = 127.0.0.1:$WEB_PORT
public_url = http://127.0.0.1:$WEB_PORT
paging_timeout = 2s
reconcile_interval = 5s
detail_retention = 45d
INI
    touch "$SENT"
    clinicwire init >/dev/null
    clinicwire provider add trial --type file --set "path=$SENT" --set "price=0.8 KES" >/dev/null
    launch "$SCRATCH/centre" clinicwire run
}

# onboard TENANT DATABASE OPENMRS_ZONE TENANT_FLAG...
onboard() {
    local tenant=$1 database=$2 zone=$3
    shift 3
    clinicwire tenant add "$tenant" --provider trial --agent-config "$SCRATCH/$tenant.ini" "$@" >/dev/null
    sql -e "CREATE USER '$tenant'@'127.0.0.1' IDENTIFIED BY '$PASSWORD';
            GRANT SELECT ON \`$database\`.* TO '$tenant'@'127.0.0.1'"
    cat >>"$SCRATCH/$tenant.ini" <<INI
state_dir = $SCRATCH/$tenant.state
openmrs_database_url = mariadb://$tenant:$PASSWORD@127.0.0.1:$MARIADB_PORT/$database
openmrs_timezone = $zone
poll_interval = 500ms
heartbeat_interval = 2s
reconnect_limit = 2s
INI
}

start_agent() {
    launch "$SCRATCH/agent-$1" clinicwire-agent run --config "$SCRATCH/$1.ini"
}

is_in_sync() {
    [[ $(clinicwire status --tenant "$1" --json | jq -r .state) == in_sync ]]
}

tear_down() {
    local pid_file
    for pid_file in "$SCRATCH"/agent-*.pid "$SCRATCH/centre.pid"; do
        halt "${pid_file%.pid}"
    done
    [[ ! -f $SCRATCH/servers.env ]] || "$ROOT/deploy/servers" kill "$SCRATCH"
    rm -rf "$SCRATCH"
}

# explain_keeping TENANT PHONE
explain_keeping() {
    step "It is still running. Its dashboard, signed in as an operator:"
    echo "http://127.0.0.1:$WEB_PORT/#token=$(clinicwire token add demo --json | jq -r .token)"
    step "The same as that clinic's lead, in a private window. This link works once:"
    clinicwire people invite "Demo lead" --role lead --tenants "$1" --json 2>/dev/null | jq -r .link
    step "Paste these to try it:"
    cat <<TEXT

export PATH=$(printf %q "$ROOT/build-release"):\$PATH CLINICWIRE_CONFIG=$CLINICWIRE_CONFIG
clinicwire status
clinicwire tenant set $1 --quiet none
echo '{"eventType": "CREATED", "appointmentUuid": "try-it", "phoneNumber": "$2",
  "timestamp": "'\$(date -u +%FT%TZ)'", "startDateTime": "'\$(date -u -d '3 hours' +%FT%TZ)'"}' |
  clinicwire-agent submit - --config $SCRATCH/$1.ini
sleep 3; tail -n 1 $SENT
clinicwire why try-it

To stop it and remove its files:
$(printf %q "$ROOT/deploy/demo") --stop $SCRATCH
TEXT
}
