# Alert rules for the metrics of repoolprom. List this file under rule_files in
# prometheus.yml. The thresholds are starting points.
groups:
  - name: repool
    rules:
      - alert: RepoolLowHitRate
        expr: |
          rate(repool_memory_hits_total[10m]) / rate(repool_memory_gets_total[10m]) < 0.5
          and rate(repool_memory_gets_total[10m]) > 10
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Pool {{ $labels.pool }} reuses a value in only {{ $value | humanizePercentage }} of its Gets.

      - alert: RepoolMissingPuts
        expr: |
          1 - rate(repool_memory_puts_total[10m]) / rate(repool_memory_gets_total[10m]) > 0.25
          and rate(repool_memory_gets_total[10m]) > 10
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Pool {{ $labels.pool }} does not get back {{ $value | humanizePercentage }} of its values.

      - alert: RepoolQueueFull
        expr: |
          repool_workers_blocked_submitters > 0
          or rate(repool_workers_rejected_total[2m]) > 0
          or repool_workers_queued_tasks >= (repool_workers_queue_limit > 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The queue of pool {{ $labels.pool }} is full, so tasks are held up or turned away.

      - alert: RepoolTaskPanics
        expr: increase(repool_workers_panics_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: A task of pool {{ $labels.pool }} panicked.

      # An sql.DB does not say who waits now, so new waits count too.
      - alert: RepoolResourcesExhausted
        expr: |
          repool_resource_in_use >= repool_resource_limit
          and (repool_resource_waiting_callers > 0 or rate(repool_resource_waits_total[2m]) > 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Every resource of pool {{ $labels.pool }} is in use, and callers wait.

      - alert: RepoolOpensFailing
        expr: rate(repool_resource_open_errors_total[2m]) > rate(repool_resource_opens_total[2m])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Most attempts of pool {{ $labels.pool }} to open a resource fail.

      - alert: RepoolLongLease
        expr: repool_resource_oldest_lease_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: A lease of pool {{ $labels.pool }} has been held for {{ $value | humanizeDuration }}.
