# shellcheck shell=bash
# For clinicwire-setup: the list of steps, and what every part needs to look and to write.

STEP_WORDS=()
STEP_COMMANDS=()

refuse() {
    die "$* Nothing was changed."
}

# plan WORDS COMMAND...
plan() {
    STEP_WORDS+=("$1")
    shift
    STEP_COMMANDS+=("${*@Q}")
}

show_plan() {
    if ((${#STEP_WORDS[@]} == 0)); then
        echo "This machine is set up, and there is nothing to change."
        return
    fi
    echo "This will:"
    printf '  - %s\n' "${STEP_WORDS[@]}"
}

confirm_plan() {
    local answer=''
    ((${#STEP_WORDS[@]} > 0)) || return 0
    [[ -t 0 ]] || refuse "there is no terminal to ask at. Give --yes to go on."
    read -r -p "Go on? [y/N] " answer || true
    [[ ${answer,,} =~ ^y(es)?$ ]] || refuse "the answer was not yes."
}

run_plan() {
    local i
    trap 'echo "${0##*/}: stopped in the step above. Run it again to go on from there." >&2' EXIT
    for i in "${!STEP_WORDS[@]}"; do
        echo "[$((i + 1))/${#STEP_WORDS[@]}] ${STEP_WORDS[i]}"
        # Without the lock, which a server that the step starts would otherwise keep.
        eval "${STEP_COMMANDS[i]}" {LOCK}<&-
    done
    trap - EXIT
}

# write_file PATH GROUP MODE TEXT: a crash leaves all of it or none.
write_file() {
    printf '%s\n' "$4" >"$1.part"
    chgrp "$2" "$1.part"
    chmod "$3" "$1.part"
    sync "$1.part"
    mv "$1.part" "$1"
    sync "${1%/*}"
}

# unreadable_in FOLDER GROUP [FIND_ACTION...]
unreadable_in() {
    find "$1" -maxdepth 1 ! -type l \( ! -group "$2" -o ! -perm -g+r \) "${@:3}"
}

share_folder() {
    install -d -m 0750 "$1"
    unreadable_in "$1" "$2" -exec chgrp "$2" {} \; -exec chmod g+r {} \;
}

# plan_folder FOLDER GROUP: also for one that was copied back from another machine.
plan_folder() {
    local unreadable
    if ! unreadable=$(unreadable_in "$1" "$2" 2>/dev/null) || [[ -n $unreadable ]]; then
        plan "Make $1 a folder that only root and the group $2 can read" share_folder "$1" "$2"
    fi
}

package_state() {
    dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null || true
}

install_package() {
    local output
    output=$(umask 022 && DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get install -y -qq --no-remove --no-upgrade "$1" 2>&1 </dev/null) ||
        die "apt could not install $1; try \`dpkg --configure -a\` and \`apt update\`:
$(tail -n 15 <<<"$output")"
}

is_active() {
    systemctl is-active --quiet "$@"
}

runs_from_boot() {
    is_active "$1" && systemctl is-enabled --quiet "$1"
}

is_taken() {
    [[ -n $(ss -Hltn "sport = :$1") ]]
}

# require_free PORT ADVICE
require_free() {
    ! is_taken "$1" || refuse "port $1 is taken, and \`ss -ltnp\` shows by what. $2"
}
