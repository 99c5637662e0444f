# docs/runbook.md has an entry for each. Several schedulers give the same figures, hence each max().
groups:
  - name: clinicwire
    rules:
      - alert: SiteSilent
        expr: max by (tenant) (clinicwire_site_silent_seconds) > 4 * 3600
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.tenant }} has been silent for four hours"}

      - alert: MessagesHeld
        expr: max by (cause) (clinicwire_hold_seconds) > 60
        labels: {severity: page}
        annotations: {summary: "A hold for {{ $labels.cause }} has lasted over a minute"}

      - alert: SiteOutOfStep
        expr: max by (tenant) (clinicwire_site_out_of_step) > 0
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.tenant }} has been behind or mismatched for half an hour"}

      - alert: ExclusionUnmatched
        expr: max(clinicwire_unmatched_exclusions) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: A service that must never be texted cannot be found}

      - alert: TimesInDoubt
        expr: max by (tenant) (clinicwire_site_times_in_doubt) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "OpenMRS at {{ $labels.tenant }} has saved bookings in another time zone"}

      - alert: SharedPhone
        expr: max(clinicwire_shared_phones) > 0
        labels: {severity: ticket}
        annotations: {summary: Patients who share one number get no messages}

      - alert: SiteBacklogGrowing
        expr: max by (tenant) (clinicwire_site_backlog_events > 100 and delta(clinicwire_site_backlog_events[30m]) > 0)
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "The backlog at {{ $labels.tenant }} keeps growing"}

      - alert: QueueBacklogGrowing
        expr: >
          max by (queue) (rabbitmq_detailed_queue_messages_ready{queue!~".*(dead|dlq)"} > 1000
          and delta(rabbitmq_detailed_queue_messages_ready[10m]) > 0)
        for: 10m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.queue }} keeps growing"}

      - alert: DeadLetters
        expr: max(clinicwire_dead_letters) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: Messages have run out of attempts}

      - alert: ProviderFailing
        expr: min by (provider) (clinicwire_provider_up) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.provider }} is failing"}

      - alert: KafkaBehind
        expr: max by (topic) (clinicwire_kafka_lag) > 0
        for: 3m
        labels: {severity: page}
        annotations: {summary: "Clinical events wait unread in {{ $labels.topic }}"}

      - alert: KafkaUnreadable
        expr: max by (topic) (clinicwire_kafka_up) == 0 or max by (topic) (clinicwire_kafka_up offset 1h) unless on (topic) clinicwire_kafka_up
        for: 3m
        labels: {severity: page}
        annotations: {summary: "Nothing reads {{ $labels.topic }}"}

      - alert: RemindersLate
        expr: max(clinicwire_messages_overdue) > 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: Messages are overdue}

      - alert: CertificateExpiring
        expr: min by (subject) (clinicwire_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        labels: {severity: ticket}
        annotations: {summary: "The certificate {{ $labels.subject }} ends within three weeks"}

      - alert: CentreDown
        expr: absent(clinicwire_messages_overdue) or max(clinicwire_inbound_lag_seconds) > 600 or min(clinicwire_dependency_up) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: A role or a server of the centre is down}

      - alert: CriticalResultUnanswered
        expr: max(clinicwire_alerts_unacknowledged) > 0
        for: 30m
        labels: {severity: page}
        annotations: {summary: Critical results have waited for half an hour}

      - alert: SummariesWaiting
        expr: max(clinicwire_discharges_waiting) > 0
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: Discharge summaries are not being stored or deleted}

      - alert: SetAside
        expr: max by (kind) (clinicwire_set_aside) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The settings of some {{ $labels.kind }} cannot be read"}

      - alert: ServiceUnmapped
        expr: max(clinicwire_services_unmapped) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: A new service gets no messages until it is mapped}

      - alert: RejectedOverQuota
        expr: max(delta(clinicwire_rejected_over_quota[1h])) > 0
        labels: {severity: ticket}
        annotations: {summary: Refused events are no longer being kept}
