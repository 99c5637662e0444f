# The whole centre on one machine. Run ./prepare first, then `docker compose up -d --build`.
name: clinicwire

x-role: &role
  image: clinicwire
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 150s
  volumes:
    - ./secrets/centre:/etc/clinicwire:ro
    - key:/var/lib/clinicwire
    - /tmp
  depends_on:
    init: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8080/health/ready"]
    interval: 10s

x-broker: &broker
  image: rabbitmq:4.2-management
  restart: unless-stopped
  ulimits: {nofile: 65536}
  # The health check goes to the node's name, and its port is open only on loopback.
  environment: {RABBITMQ_NODENAME: rabbit@localhost}
  healthcheck:
    test: [CMD, gosu, rabbitmq, rabbitmq-diagnostics, -q, check_port_listener, "15671"]
    interval: 10s
    timeout: 20s
    start_period: 2m

services:
  mariadb:
    image: mariadb:10.11
    restart: unless-stopped
    command:
      - --ssl-cert=/secrets/server.pem
      - --ssl-key=/secrets/server.key
      - --innodb-buffer-pool-size=2G
      - --innodb-log-file-size=1G
    environment:
      MARIADB_DATABASE: clinicwire
      MARIADB_USER: clinicwire
      MARIADB_PASSWORD_FILE: /secrets/password
      MARIADB_ROOT_PASSWORD_FILE: /secrets/root-password
    volumes:
      - ./secrets/mariadb:/secrets:ro
      - mariadb:/var/lib/mysql
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 10s
      start_period: 2m

  external:
    <<: *broker
    hostname: external
    ports: ["5671:5671"]
    volumes:
      - ../rabbitmq/rabbitmq.conf:/etc/rabbitmq/rabbitmq.conf:ro
      - ../rabbitmq/enabled_plugins:/etc/rabbitmq/enabled_plugins:ro
      - ./secrets/external/private.conf:/etc/rabbitmq/conf.d/90-private.conf:ro
      - ./secrets/external:/secrets:ro
      - external:/var/lib/rabbitmq

  internal:
    <<: *broker
    hostname: internal
    volumes:
      - ../rabbitmq/rabbitmq.conf:/etc/rabbitmq/rabbitmq.conf:ro
      - ../rabbitmq/enabled_plugins:/etc/rabbitmq/enabled_plugins:ro
      - ./secrets/internal/private.conf:/etc/rabbitmq/conf.d/90-private.conf:ro
      - ./secrets/internal:/secrets:ro
      - internal:/var/lib/rabbitmq

  init:
    <<: *role
    build: {context: ../.., dockerfile: deploy/Dockerfile, target: centre}
    pull_policy: build
    command: [init]
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      mariadb: {condition: service_healthy}
      external: {condition: service_healthy}
      internal: {condition: service_healthy}

  inbound: {<<: *role, command: [run, inbound]}
  scheduler: {<<: *role, command: [run, scheduler]}
  worker: {<<: *role, command: [run, worker], deploy: {replicas: 2}}
  clinical: {<<: *role, command: [run, clinical]}

  web:
    <<: *role
    command: [run, web, --tls-cert-file=/etc/clinicwire/web.pem, --tls-key-file=/etc/clinicwire/web.key]
    ports: ["443:8080"]
    healthcheck:
      test: [CMD, curl, -fsSk, "https://127.0.0.1:8080/health/ready"]
      interval: 10s

volumes:
  key:
  mariadb:
  external:
  internal:
