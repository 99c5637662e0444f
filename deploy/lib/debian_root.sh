# shellcheck shell=bash
# Makes a blank Debian system in a folder, with debootstrap.

debian_mirror() {
    local own
    # shellcheck disable=SC2016  # apt fills it in
    own=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "${DEBIAN_MIRROR:-${own:-http://deb.debian.org/debian}}"
}

# bootstrap_debian SUITE FOLDER [DEBOOTSTRAP_FLAG...]
bootstrap_debian() {
    local log=$2.log
    mkdir -p "$2/etc/dpkg/dpkg.cfg.d"
    echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/unsafe-io"
    # Namespaces keep its mounts, and its packages' signals, from the host.
    unshare --mount-proc --pid --kill-child \
        debootstrap --variant=minbase "${@:3}" "$1" "$2" "$(debian_mirror)" >"$log" 2>&1 ||
        die "cannot fetch Debian $1; DEBIAN_MIRROR names another mirror: $(tail -n 1 "$log")"
    rm -f "$log" "$2"/var/cache/apt/archives/*.deb
    {
        apt-config dump Acquire::http::Proxy Acquire::https::Proxy
        echo 'Acquire::Languages "none";'
    } >"$2/etc/apt/apt.conf.d/from-host"
}

# ensure_blank_debian SUITE FOLDER: the folder appears only once it is whole.
ensure_blank_debian() (
    mkdir -p "${2%/*}"
    exec 9>"$2.lock"
    flock 9
    [[ ! -d $2 ]] || exit 0
    ensure_packages debootstrap
    echo "Fetching a blank Debian $1 into ${2#"$ROOT/"}"
    rm -rf --one-file-system "$2.part"
    bootstrap_debian "$1" "$2.part"
    mv "$2.part" "$2"
)
