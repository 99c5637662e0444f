# shellcheck shell=bash
# For clinicwire-setup: finishes the crossing to a RabbitMQ that cannot read the earlier one's data.
# The old data stays, under another name, until the saved messages are on the new broker.

REPLACED_DATA=$BROKER_DATA.replaced

check_crossing() {
    is_broker_data_unreadable || return 0
    are_messages_saved ||
        refuse "RabbitMQ $(installed_rabbitmq) cannot read the data that 3.10 left in" \
            "$BROKER_DATA, and its messages were not saved. To get them, install Debian 12's" \
            "RabbitMQ again and run \`clinicwire broker save\`. The runbook has the commands, under" \
            "\"The broker does not start after an upgrade of Debian\"."
    [[ ! -e $REPLACED_DATA ]] ||
        refuse "$REPLACED_DATA is left from an earlier upgrade. Move it away."
}

is_crossing() {
    are_messages_saved || [[ -d $REPLACED_DATA ]]
}

set_old_data_aside() {
    systemctl stop clinicwire-broker
    mv -T "$BROKER_DATA" "$REPLACED_DATA"
}

plan_start_of_crossing() {
    is_crossing || return 0
    plan "Stop the roles, while the saved messages go back" systemctl stop "${ROLES[@]}"
    ! is_broker_data_unreadable ||
        plan "Move the old broker's data to $REPLACED_DATA" set_old_data_aside
}

plan_end_of_crossing() {
    local running
    is_crossing || return 0
    # If no role is running, plan_centre has these steps.
    mapfile -t running < <(systemctl list-units --state=active --plain --no-legend "${ROLES[@]/%/.service}" |
        cut -d ' ' -f 1)
    if ((${#running[@]} > 0)); then
        plan "Run \`clinicwire init\`, which puts the saved messages back" clinicwire init
        plan "Start the roles again" systemctl start "${running[@]}"
    fi
    # Events from plugins are not sealed there. `init` has run by now, and fails without the saved messages.
    if is_broker_data_unreadable || [[ -d $REPLACED_DATA ]]; then
        plan "Delete the old broker's data in $REPLACED_DATA" rm -rf "$REPLACED_DATA"
    fi
}
