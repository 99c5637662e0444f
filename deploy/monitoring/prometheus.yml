# The host names are those of deploy/compose, for a Prometheus on its network.
global:
  scrape_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: clinicwire
    dns_sd_configs:
      - {names: [inbound, scheduler, worker, clinical], type: A, port: 8080}

  # Its port is public, so it wants a token from `clinicwire token add prometheus`.
  - job_name: clinicwire-web
    scheme: https
    authorization: {credentials_file: token}
    tls_config: {server_name: reminders.example.org}
    static_configs:
      - targets: ["web:8080"]

  - job_name: rabbitmq
    static_configs:
      - targets: ["external:15692", "internal:15692"]

  - job_name: rabbitmq-queues
    metrics_path: /metrics/detailed
    params:
      family: [queue_coarse_metrics]
    static_configs:
      - targets: ["external:15692", "internal:15692"]
