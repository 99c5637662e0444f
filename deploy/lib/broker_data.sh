# shellcheck shell=bash
# Whether RabbitMQ can read the data of clinicwire-broker, and whether its messages were saved.

BROKER_DATA=/var/lib/clinicwire-broker
CENTRE_CONFIG=/etc/clinicwire/clinicwire.ini

# RabbitMQ 3.10 does not have this feature flag, and from 3.12 it is required.
has_old_broker_data() {
    local flags=$BROKER_DATA/clinicwire@localhost-feature_flags
    [[ -f $flags ]] && ! grep -q feature_flags_v2 "$flags"
}

# refuses_old_data VERSION, of the package rabbitmq-server
refuses_old_data() {
    dpkg --compare-versions "$1" ge 3.12
}

installed_rabbitmq() {
    dpkg-query -W -f '${Version}' rabbitmq-server 2>/dev/null || true
}

is_broker_data_unreadable() {
    has_old_broker_data && refuses_old_data "$(installed_rabbitmq)"
}

# `clinicwire broker save` writes beside the master key, and `clinicwire init` removes the file.
are_messages_saved() {
    local key_file=''
    [[ ! -f $CENTRE_CONFIG ]] ||
        key_file=$(sed -n 's/^ *key_file *= *"\?\([^"]*\).*/\1/p' $CENTRE_CONFIG)
    [[ -f $(dirname "${key_file:-/etc/clinicwire/master.key}")/saved-queues ]]
}
