# shellcheck shell=bash
# The part of a broker's settings that goes with deploy/rabbitmq/rabbitmq.conf.

# broker_settings CERTIFICATE_FOLDER ADDRESS PORT ADMIN_PORT METRICS_PORT PASSWORD [ADMIN_ADDRESS]
broker_settings() {
    cat <<CONF
listeners.ssl.1 = $2:$3
ssl_options.cacertfile = $1/ca.pem
ssl_options.certfile = $1/server.pem
ssl_options.keyfile = $1/server.key
management.ssl.ip = ${7:-$2}
management.ssl.port = $4
management.ssl.cacertfile = $1/ca.pem
management.ssl.certfile = $1/server.pem
management.ssl.keyfile = $1/server.key
prometheus.tcp.ip = ${7:-$2}
prometheus.tcp.port = $5
distribution.listener.interface = 127.0.0.1
default_user = admin
default_pass = $6
CONF
}
