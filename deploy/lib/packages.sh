# shellcheck shell=bash
# Installs Debian packages without removing any, and without starting, stopping or enabling a service.

# shellcheck disable=SC2034  # read by the scripts that source this
BUILD_PACKAGES=(
    build-essential cmake ninja-build pkg-config tzdata libglib2.0-dev librabbitmq-dev
    libcurl4-openssl-dev libmariadb-dev libjson-c-dev libssl-dev libsqlite3-dev
    libmicrohttpd-dev libinih-dev libicu-dev libphonenumber-dev libcsv-dev librdkafka-dev
)
# shellcheck disable=SC2034
SERVER_PACKAGES=(rabbitmq-server mariadb-server-core mariadb-client-core openssl jq)
# shellcheck disable=SC2034
HARNESS_PACKAGES=(python3-pytest python3-pika python3-pymysql haproxy)

installed_packages() {
    dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' |
        sed -En '/^(not-installed|config-files) /!s/.* //p' | sort
}

# The links by which systemd, or an older init, starts services at boot.
boot_links() {
    find /etc/systemd/system/*.{wants,requires}/*.{service,socket} /etc/rc[2-5].d/S* \
        -maxdepth 0 -type l -xtype f 2>/dev/null | sort
}

# disable_new_services PACKAGES_BEFORE LINKS_BEFORE
# Debian enables whatever it installs, and RabbitMQ would then listen on every address.
disable_new_services() {
    local files link name
    files=$(installed_packages | comm -23 - <(echo "$1") | sed /^systemd$/d | xargs -r dpkg-query -L)
    for link in $(boot_links | comm -23 - <(echo "$2")); do
        name=${link##*/}
        case $link in
        /etc/rc*) ! grep -qxF "/etc/init.d/${name:3}" <<<"$files" || update-rc.d "${name:3}" disable ;;
        *) ! grep -q "/systemd/system/$name\$" <<<"$files" || rm -f "$link" ;;
        esac
    done 2>/dev/null
    [[ ! -d /run/systemd/system ]] || systemctl daemon-reload
}

# Runs as root. Debian's packages ask policy-rc.d before they touch a service.
install_quietly() {
    local policy=/usr/sbin/policy-rc.d aside=/usr/sbin/policy-rc.d.before-clinicwire
    [[ ! -e $policy || -e $aside ]] || mv "$policy" "$aside"
    PACKAGES_BEFORE=$(installed_packages) LINKS_BEFORE=$(boot_links)
    # shellcheck disable=SC2064  # the paths are meant to be filled in now
    trap "rm -f $policy; [[ ! -e $aside ]] || mv $aside $policy
          disable_new_services \"\$PACKAGES_BEFORE\" \"\$LINKS_BEFORE\"" EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy"
    chmod 755 "$policy"
    export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
    apt-get update -qq && apt-get install -y -qq --no-remove --no-install-recommends "$@" >/dev/null
}

ensure_packages() {
    local missing=() package as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. It needs what these Debian packages provide:"
        echo "$*" | fold -s -w 76 | sed 's/^/  /'
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing these packages. None is removed, and no service is started, stopped or enabled:"
    echo "${missing[*]}" | fold -s -w 76 | sed 's/^/  /'
    ((EUID == 0)) || as_root=(sudo)
    # shellcheck disable=SC2016  # the new shell fills them in
    "${as_root[@]}" bash -c 'source "$0"; install_quietly "$@"' "${BASH_SOURCE[0]}" "${missing[@]}" ||
        die "could not install them; install them as root, and run this again"
}

# The dashboard's checkers, into tests/web/node_modules. The dashboard itself needs none of them.
ensure_web_tools() {
    local folder=$ROOT/tests/web
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] && return
    command -v npm >/dev/null || ensure_packages npm
    (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund --silent) ||
        die "npm could not install what tests/web/package.json lists; it needs Node.js 18.18 or later"
}

# build PRESET: into build-PRESET, showing the compiler's output only if it fails.
build() {
    local log=$ROOT/build-$1/configure.log
    mkdir -p "${log%/*}"
    # Debian 13's CMake gives other flags on a second run, which would relink programs that are in use.
    [[ ${log%/*}/build.ninja -nt $ROOT/CMakePresets.json ]] ||
        (cd "$ROOT" && cmake --preset "$1") >"$log" 2>&1 || die "cmake failed: $(tail -n 20 "$log")"
    if [[ -t 1 ]]; then
        cmake --build "$ROOT/build-$1"
    else
        cmake --build "$ROOT/build-$1" >"$log" 2>&1 || die "the build failed: $(tail -n 40 "$log")"
    fi
}
