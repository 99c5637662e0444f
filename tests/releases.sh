# shellcheck shell=bash
# The Debian releases that Clinicwire supports.

is_debian() {
    grep -qx ID=debian /etc/os-release && grep -qx "VERSION_ID=\"$1\"" /etc/os-release
}

# Those that this system is not.
other_releases() {
    local release
    for release in 13 12; do
        is_debian "$release" || echo "$release"
    done
}
