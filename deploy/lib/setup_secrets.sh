# shellcheck shell=bash
# For clinicwire-setup: passwords, the private CA, and the certificates from it.

SECRETS=$ETC/secrets
CA_DAYS=7300
RENEWAL_DAYS=365

password() {
    cat "$SECRETS/$1-password"
}

make_passwords() {
    local name
    install -d -m 0700 "$SECRETS"
    for name in database broker; do
        # Its first characters satisfy a server that demands capitals and punctuation.
        [[ -f $SECRETS/$name-password ]] ||
            write_file "$SECRETS/$name-password" root 0600 "Cw1-$(openssl rand -hex 24)"
    done
}

create_ca() {
    mkdir -p "$SECRETS/new"
    make_ca "$SECRETS/new" $CA_DAYS
    sync "$SECRETS"/new/*
    # The certificate goes last, since it is what says that there is a CA.
    mv "$SECRETS/new/ca.key" "$SECRETS/new/ca.pem" "$SECRETS/"
    rmdir "$SECRETS/new"
}

plan_secrets() {
    [[ -f $SECRETS/database-password && -f $SECRETS/broker-password ]] ||
        plan "Make passwords for the database and the broker, in $SECRETS" make_passwords
    [[ -f $SECRETS/ca.pem ]] || plan "Make a private CA, in $SECRETS" create_ca
}

is_from_our_ca() {
    openssl verify -no_check_time -no-CApath -no-CAstore -CAfile "$SECRETS/ca.pem" "$1" &>/dev/null
}

# One a line, in the form that make_certificate takes.
names_in() {
    [[ -f $1 ]] || return 0
    openssl x509 -in "$1" -noout -ext subjectAltName |
        sed -n '2{s/IP Address/IP/g; s/ //g; s/,/\n/g; p}'
}

# needs_certificate PATH: the operator's own certificate is never replaced.
needs_certificate() {
    [[ -f $1.pem ]] || return 0
    is_from_our_ca "$1.pem" || return 1
    ! openssl x509 -in "$1.pem" -noout -checkend $((RENEWAL_DAYS * 86400)) >/dev/null ||
        ! grep -qxF "$(alternative_name "$HOST")" <(names_in "$1.pem") ||
        ! cmp -s <(openssl x509 -in "$1.pem" -noout -pubkey) <(openssl pkey -in "$1.key" -pubout)
}

# certify PATH GROUP DAYS UNIT...: earlier names stay, since some site may still use one.
certify() {
    local name=${1##*/} names
    names=$({
        alternative_name "$HOST"
        alternative_name localhost
        names_in "$1.pem"
    } | sort -u | paste -sd,)
    make_certificate "$SECRETS" "$name" "$3" "$names"
    write_file "${1%/*}/ca.pem" "$2" 0644 "$(<"$SECRETS/ca.pem")"
    write_file "$1.key" "$2" 0640 "$(<"$SECRETS/$name.key")"
    write_file "$1.pem" "$2" 0644 "$(<"$SECRETS/$name.pem")"
    rm "$SECRETS/$name".{key,pem}
    systemctl try-restart "${@:4}"
}

# plan_certificate PATH GROUP DAYS UNIT...
plan_certificate() {
    local words="Issue $1.pem for $HOST, valid for $3 days"
    needs_certificate "$1" || return 0
    [[ -f $SECRETS/ca.key || ! -f $SECRETS/ca.pem ]] ||
        refuse "$1.pem must be issued, and $SECRETS/ca.key is missing. Put it back."
    ! is_active "${@:4}" || words+=", and restart $4"
    plan "$words" certify "$@"
}
