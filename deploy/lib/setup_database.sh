# shellcheck shell=bash
# For clinicwire-setup: an account on this machine's MariaDB, whose settings it never changes.

BACKUPS=/var/backups/clinicwire

# On standard input, since a statement may hold a password.
sql() {
    mariadb --protocol=socket --batch --skip-column-names <<<"$1"
}

database_answers() {
    sql 'SELECT 1' &>/dev/null
}

check_running_database() {
    local version accounts="SELECT user FROM mysql.user WHERE user = 'clinicwire'"
    version=$(sql 'SELECT VERSION()')
    if [[ $version != *MariaDB* ]] || dpkg --compare-versions "${version%%-*}" lt 10.6; then
        refuse "the database server here is $version. Upgrade it to MariaDB 10.6 or later."
    fi
    [[ $(sql 'SELECT @@read_only') =~ ^(0|OFF)$ ]] ||
        refuse "MariaDB here is read-only. Run this on a machine whose server takes writes."
    [[ $(sql 'SELECT @@innodb_flush_log_at_trx_commit IN (1, 3)
              AND (NOT @@log_bin OR @@sync_binlog = 1)') == 1 ]] ||
        refuse "MariaDB here can lose commits in a power cut, and patients would hear twice." \
            "Set innodb_flush_log_at_trx_commit = 1 and sync_binlog = 1 in /etc/mysql, and" \
            "restart it; that may slow its other databases."
    [[ -f $SECRETS/database-password || -z $(sql "SHOW DATABASES LIKE 'clinicwire'; $accounts") ]] ||
        refuse "MariaDB has a database or an account named clinicwire that this did not make." \
            "If it is a centre's, put back that centre's $ETC. If it is a trial's, drop both."
}

check_database() {
    if database_answers; then
        check_running_database
        return
    fi
    case $(package_state mariadb-server) in
    installed)
        refuse "root cannot log in to MariaDB. Start it, or put root's password in /root/.my.cnf," \
            "so that \`sudo mariadb\` works."
        ;;
    '' | not-installed | config-files)
        if is_taken 3306 || [[ -n $(ls -A /var/lib/mysql 2>/dev/null) ]]; then
            refuse "installing MariaDB could harm what has port 3306 or /var/lib/mysql. Start that" \
                "server so that \`sudo mariadb\` works, or use another machine."
        fi
        ;;
    esac
}

# From the next boot, the package's socket would open port 3306 to the network.
install_database() {
    systemctl mask --quiet mariadb.socket
    install_package mariadb-server
    systemctl start mariadb
}

# The backup runs as the user clinicwire, and so logs in with no password.
create_account() {
    local secret output
    secret=$(password database)
    output=$(sql "CREATE USER IF NOT EXISTS clinicwire@localhost
                      IDENTIFIED VIA mysql_native_password USING PASSWORD('$secret') OR unix_socket;
                  GRANT ALL ON clinicwire.* TO clinicwire@localhost" 2>&1) ||
        die "MariaDB did not create the account: ${output//$secret/...}"
}

plan_database() {
    local grant="SELECT db FROM mysql.db WHERE user = 'clinicwire' AND db = 'clinicwire'"
    if ! database_answers || [[ $(package_state mariadb-server) =~ ^(half-|unpacked) ]]; then
        plan "Install the package mariadb-server, and start it on loopback only" install_database
    fi
    [[ -n $(sql "$grant" 2>/dev/null) ]] ||
        plan "Create the MariaDB account clinicwire, for the database clinicwire only" create_account
}

start_backups() {
    install -d -o clinicwire -g clinicwire -m 0700 $BACKUPS
    systemctl start clinicwire-backup.service ||
        die "the first backup failed, and \`journalctl -u clinicwire-backup\` says why"
    systemctl enable --quiet --now clinicwire-backup.timer
}

plan_backup() {
    if [[ ! -d $BACKUPS ]] || ! runs_from_boot clinicwire-backup.timer; then
        plan "Back up the database to $BACKUPS now and every night, keeping 14 days" start_backups
    fi
}
