# shellcheck shell=bash
# For clinicwire-setup: a RabbitMQ node of Clinicwire's own. It shares only the programs with any
# other on the machine, whose listeners, users, plugins and settings therefore stay as they are.

BROKER=$ETC/broker
# Not RabbitMQ's usual ones, which another node may want. The third is in clinicwire-broker.service.
ADMIN_PORT=15771
METRICS_PORT=15792
CLUSTER_PORT=25771
# Its end would cut off every site, and only sites' agents have to accept so long a one.
BROKER_CERTIFICATE_DAYS=3650

configured_broker_port() {
    [[ ! -f $BROKER/private.conf ]] || sed -n 's/^listeners.ssl.1 *=.*://p' "$BROKER/private.conf"
}

check_broker_ports() {
    local port advice="Free it, or give another as --broker-port."
    ! is_active clinicwire-broker || return 0
    # It is starting, for a run that was interrupted.
    [[ $(systemctl show --property MainPID --value clinicwire-broker) == 0 ]] || return 0
    require_free "$BROKER_PORT" "$advice"
    for port in $ADMIN_PORT $METRICS_PORT $CLUSTER_PORT; do
        require_free "$port" "Free it, since the broker needs it on loopback."
    done
    ! grep -qsE "^[^#%]*\b$BROKER_PORT\b" /etc/rabbitmq/{,conf.d/}*.conf{,ig} ||
        refuse "port $BROKER_PORT is in /etc/rabbitmq, for a broker that may start later. $advice"
}

install_broker() {
    # Masked first, so that it never starts, however this run ends.
    ln -sf /dev/null /etc/systemd/system/rabbitmq-server.service
    systemctl daemon-reload
    install_package rabbitmq-server
}

write_broker_settings() {
    write_file "$BROKER/private.conf" rabbitmq 0640 "$(broker_settings "$BROKER" 0.0.0.0 \
        "$BROKER_PORT" $ADMIN_PORT $METRICS_PORT "$(password broker)" 127.0.0.1)"
}

start_broker() {
    systemctl enable --quiet --now clinicwire-broker ||
        die "the broker did not start, and \`journalctl -u clinicwire-broker\` says why"
}

plan_broker() {
    case $(package_state rabbitmq-server) in
    installed) ;;
    '' | not-installed)
        plan "Install the package rabbitmq-server, and mask its own service, which has no TLS" \
            install_broker
        ;;
    *) plan "Finish installing the package rabbitmq-server" install_package rabbitmq-server ;;
    esac
    plan_folder "$BROKER" rabbitmq
    plan_certificate "$BROKER/server" rabbitmq $BROKER_CERTIFICATE_DAYS clinicwire-broker
    [[ -f $BROKER/private.conf ]] ||
        plan "Write $BROKER/private.conf: TLS on port $BROKER_PORT, and the rest on loopback" \
            write_broker_settings
    if is_broker_data_unreadable || ! runs_from_boot clinicwire-broker; then
        plan "Start clinicwire-broker, a RabbitMQ node with its own data in $BROKER_DATA" start_broker
    fi
}
