# shellcheck shell=bash
# Messages and waiting, for every script here.

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# await SECONDS WHAT COMMAND...: repeats the command until it succeeds.
await() {
    local deadline=$((SECONDS + $1)) what=$2
    shift 2
    until "$@"; do
        ((SECONDS < deadline)) || die "gave up waiting for $what"
        sleep 0.1
    done
}

# A zombie counts as gone, since a container may have nothing that reaps it.
is_running() {
    local status
    status=$(cat "/proc/$1/stat" 2>/dev/null) && [[ ${status##*) } != Z* ]]
}

has_ended() {
    ! is_running "$1"
}

# launch NAME COMMAND...: in the background, with NAME.log and NAME.pid.
launch() {
    local name=$1
    shift
    setsid "$@" >>"$name.log" 2>&1 </dev/null &
    echo $! >"$name.pid"
}

# halt NAME [SIGNAL]: ends what `launch` began, and waits for that.
halt() {
    local pid
    [[ -f $1.pid ]] || return 0
    pid=$(<"$1.pid")
    kill "-${2:-TERM}" "$pid" 2>/dev/null || true
    await 90 "${1##*/} to stop" has_ended "$pid"
    rm -f "$1.pid"
}
