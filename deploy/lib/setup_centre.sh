# shellcheck shell=bash
# For clinicwire-setup: the centre's config, which it writes once, and its service.

CONFIG=$ETC/clinicwire.ini
CENTRE=$ETC/centre
ROLES=(clinicwire 'clinicwire@*')
LOW_PORTS=/etc/systemd/system/clinicwire.service.d/low-ports.conf
# The longest that Apple's browsers accept.
WEB_CERTIFICATE_DAYS=825

is_unconfigured() {
    [[ ! -e $CONFIG ]] || cmp -s "$CONFIG" "$SHARE/clinicwire.ini"
}

setting() {
    is_unconfigured || sed -n "s/^ *$1 *= *\([^ ]*\).*/\1/p" "$CONFIG"
}

check_config() {
    local name address
    if is_unconfigured; then
        ! is_active "${ROLES[@]}" ||
            refuse "a centre runs here with settings from elsewhere than $CONFIG. Keep it, or stop it."
        return
    fi
    for name in database broker; do
        grep -qsFf "$SECRETS/$name-password" "$CONFIG" ||
            refuse "$CONFIG has been edited, and does not name a $name that this set up. To use" \
                "your own servers, run \`clinicwire init\`. To start afresh, move that file away."
    done
    address=$(setting agent_broker_address)
    [[ ${address%%:*} == "$HOST" ]] ||
        refuse "sites are told ${address:-no address}, not $HOST. To change the name, first edit" \
            "agent_broker_address and public_url in $CONFIG."
}

check_folders() {
    local folder
    [[ ! -f $SECRETS/broker-password || ! -f $SECRETS/ca.pem ]] || return 0
    for folder in "$BROKER" "$CENTRE" "$BROKER_DATA"; do
        [[ ! -e $folder ]] ||
            refuse "$folder is there without the passwords and the CA in $SECRETS. Put those" \
                "back, or move it away."
    done
}

# settle_port VARIABLE CONFIGURED DEFAULT FILE
settle_port() {
    [[ -z ${!1} || -z $2 || ${!1} == "$2" ]] ||
        refuse "$4 has port $2, not ${!1}. To change it, edit the files in $ETC."
    printf -v "$1" %s "${!1:-${2:-$3}}"
}

check_ports() {
    local listen repeated
    listen=$(setting http_listen)
    settle_port WEB_PORT "${listen##*:}" 443 "$CONFIG"
    settle_port BROKER_PORT "$(configured_broker_port)" 5671 "$BROKER/private.conf"
    repeated=$(printf '%s\n' "$WEB_PORT" "$BROKER_PORT" "$ADMIN_PORT" "$METRICS_PORT" \
        "$CLUSTER_PORT" 3306 4369 | sort | uniq -d)
    [[ -z $repeated ]] || refuse "two servers would need port $repeated. Give another."
    ((BROKER_PORT >= 1024)) || refuse "the broker cannot use a port below 1024. Give another."
    check_broker_ports
    is_active "${ROLES[@]}" || require_free "$WEB_PORT" "Free it, or give another as --web-port."
}

write_config() {
    local public_url=https://$HOST:$WEB_PORT socket
    socket=$(sql 'SELECT @@socket')
    write_file "$CONFIG" clinicwire 0640 "\
# The Clinicwire centre. clinicwire-setup wrote this once, and keeps your edits.
# A comment needs a line of its own. \`clinicwire run --help-settings\` lists every setting.

database_url = mariadb://clinicwire:$(password database)@localhost/clinicwire?socket=$socket
external_broker_url = amqps://admin:$(password broker)@localhost:$BROKER_PORT/clinicwire
external_admin_url = https://admin:$(password broker)@localhost:$ADMIN_PORT
agent_broker_address = $HOST:$BROKER_PORT
ca_file = $CENTRE/ca.pem
key_file = /var/lib/clinicwire/master.key

http_listen = 0.0.0.0:$WEB_PORT
public_url = ${public_url%:443}
tls_cert_file = $CENTRE/web.pem
tls_key_file = $CENTRE/web.key"
}

allow_low_ports() {
    install -d -m 0755 "${LOW_PORTS%/*}"
    write_file $LOW_PORTS root 0644 "[Service]
AmbientCapabilities=CAP_NET_BIND_SERVICE
CapabilityBoundingSet=CAP_NET_BIND_SERVICE"
}

centre_listens() {
    [[ $(systemctl show --property SubState --value clinicwire) == running ]] ||
        die "the centre did not start, and \`journalctl -u clinicwire\` says why"
    is_taken "$WEB_PORT"
}

start_centre() {
    systemctl daemon-reload
    systemctl enable --quiet clinicwire
    systemctl restart clinicwire
    await 60 "the centre to listen on port $WEB_PORT" centre_listens
}

plan_centre() {
    plan_folder "$CENTRE" clinicwire
    plan_certificate "$CENTRE/web" clinicwire $WEB_CERTIFICATE_DAYS "${ROLES[@]}"
    ! is_unconfigured || plan "Write $CONFIG" write_config
    # With no role running, a migration pulls the schema from under none.
    if ! is_active "${ROLES[@]}"; then
        plan "Run \`clinicwire init\`, for the tables, the master key and the queues" clinicwire init
        [[ $WEB_PORT -ge 1024 || -f $LOW_PORTS ]] ||
            plan "Write $LOW_PORTS, so that it may use port $WEB_PORT" allow_low_ports
        plan "Start clinicwire, with its dashboard on port $WEB_PORT" start_centre
    elif [[ ! -d $BROKER_DATA ]]; then
        plan "Run \`clinicwire init\`, which rebuilds the blank broker" clinicwire init
    fi
}
