# shellcheck shell=bash
# A private CA, and server certificates from it.

NEW_KEY=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes)

quiet_openssl() {
    local output
    output=$(openssl "$@" 2>&1) || die "openssl failed: $output"
}

# make_ca FOLDER DAYS: ca.pem and ca.key.
make_ca() {
    quiet_openssl req -x509 "${NEW_KEY[@]}" -days "$2" -subj "/CN=Clinicwire private CA" \
        -addext keyUsage=critical,keyCertSign,cRLSign -keyout "$1/ca.key" -out "$1/ca.pem"
}

# alternative_name HOST: as a certificate lists it.
alternative_name() {
    if [[ $1 =~ ^[0-9.]+$ ]]; then
        echo "IP:$1"
    else
        echo "DNS:$1"
    fi
}

# make_certificate FOLDER NAME DAYS ALT_NAMES: NAME.pem and NAME.key.
make_certificate() {
    quiet_openssl req -x509 "${NEW_KEY[@]}" -days "$3" -subj "/CN=$2" \
        -CA "$1/ca.pem" -CAkey "$1/ca.key" -addext "subjectAltName=$4" \
        -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth \
        -keyout "$1/$2.key" -out "$1/$2.pem"
}
