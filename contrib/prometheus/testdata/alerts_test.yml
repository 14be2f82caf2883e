# For promtool test rules. Each alert must fire for the pools that are in
# trouble, and for no other.
rule_files: [../alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'repool_memory_gets_total{pool="sound"}', values: 0+6000x60}
      - {series: 'repool_memory_hits_total{pool="sound"}', values: 0+5900x60}
      - {series: 'repool_memory_puts_total{pool="sound"}', values: 0+6000x60}
      - {series: 'repool_memory_gets_total{pool="quiet"}', values: 0+6x60}
      - {series: 'repool_memory_hits_total{pool="quiet"}', values: 0+0x60}
      - {series: 'repool_memory_puts_total{pool="quiet"}', values: 0+0x60}
      - {series: 'repool_memory_gets_total{pool="cold"}', values: 0+6000x60}
      - {series: 'repool_memory_hits_total{pool="cold"}', values: 0+600x60}
      - {series: 'repool_memory_puts_total{pool="cold"}', values: 0+6000x60}
      - {series: 'repool_memory_gets_total{pool="leaky"}', values: 0+6000x60}
      - {series: 'repool_memory_hits_total{pool="leaky"}', values: 0+3600x60}
      - {series: 'repool_memory_puts_total{pool="leaky"}', values: 0+3600x60}
    alert_rule_test:
      - alertname: RepoolLowHitRate
        eval_time: 50m
        exp_alerts:
          - exp_labels: {pool: cold, severity: info}
            exp_annotations: {summary: Pool cold reuses a value in only 10% of its Gets.}
      - alertname: RepoolMissingPuts
        eval_time: 50m
        exp_alerts:
          - exp_labels: {pool: leaky, severity: info}
            exp_annotations: {summary: Pool leaky does not get back 40% of its values.}

  - interval: 1m
    input_series:
      - {series: 'repool_workers_queued_tasks{pool="no queue"}', values: 0+0x20}
      - {series: 'repool_workers_queue_limit{pool="no queue"}', values: 0+0x20}
      - {series: 'repool_workers_blocked_submitters{pool="no queue"}', values: 0+0x20}
      - {series: 'repool_workers_queued_tasks{pool="unlimited"}', values: 900+0x20}
      - {series: 'repool_workers_rejected_total{pool="one burst"}', values: 0+0x6 50+0x13}
      - {series: 'repool_workers_queued_tasks{pool="full"}', values: 8+0x20}
      - {series: 'repool_workers_queue_limit{pool="full"}', values: 8+0x20}
      - {series: 'repool_workers_blocked_submitters{pool="blocking"}', values: 3+0x20}
      - {series: 'repool_workers_rejected_total{pool="rejecting"}', values: 0+5x20}
      - {series: 'repool_workers_panics_total{pool="long ago"}', values: 4+0x20}
      - {series: 'repool_workers_panics_total{pool="just now"}', values: 0+0x8 1+0x11}
    alert_rule_test:
      - alertname: RepoolQueueFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pool: full, severity: warning}
            exp_annotations: {summary: "The queue of pool full is full, so tasks are held up or turned away."}
          - exp_labels: {pool: blocking, severity: warning}
            exp_annotations: {summary: "The queue of pool blocking is full, so tasks are held up or turned away."}
          - exp_labels: {pool: rejecting, severity: warning}
            exp_annotations: {summary: "The queue of pool rejecting is full, so tasks are held up or turned away."}
      - alertname: RepoolTaskPanics
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pool: just now, severity: warning}
            exp_annotations: {summary: A task of pool just now panicked.}

  - interval: 1m
    input_series:
      - {series: 'repool_resource_in_use{pool="busy"}', values: 4+0x20}
      - {series: 'repool_resource_limit{pool="busy"}', values: 4+0x20}
      - {series: 'repool_resource_waiting_callers{pool="busy"}', values: 0+0x20}
      - {series: 'repool_resource_waits_total{pool="busy"}', values: 7+0x20}
      - {series: 'repool_resource_oldest_lease_seconds{pool="busy"}', values: 2+0x20}
      - {series: 'repool_resource_opens_total{pool="busy"}', values: 0+10x20}
      - {series: 'repool_resource_open_errors_total{pool="busy"}', values: 0+1x20}
      - {series: 'repool_resource_in_use{pool="stuck"}', values: 4+0x20}
      - {series: 'repool_resource_limit{pool="stuck"}', values: 4+0x20}
      - {series: 'repool_resource_waiting_callers{pool="stuck"}', values: 9+0x20}
      - {series: 'repool_resource_oldest_lease_seconds{pool="stuck"}', values: 0+60x20}
      - {series: 'repool_resource_in_use{pool="sql"}', values: 4+0x20}
      - {series: 'repool_resource_limit{pool="sql"}', values: 4+0x20}
      - {series: 'repool_resource_waiting_callers{pool="sql"}', values: 0+0x20}
      - {series: 'repool_resource_waits_total{pool="sql"}', values: 0+30x20}
      - {series: 'repool_resource_opens_total{pool="down"}', values: 5+0x20}
      - {series: 'repool_resource_open_errors_total{pool="down"}', values: 0+12x20}
    alert_rule_test:
      - alertname: RepoolResourcesExhausted
        eval_time: 15m
        exp_alerts:
          - exp_labels: {pool: stuck, severity: warning}
            exp_annotations: {summary: "Every resource of pool stuck is in use, and callers wait."}
          - exp_labels: {pool: sql, severity: warning}
            exp_annotations: {summary: "Every resource of pool sql is in use, and callers wait."}
      - alertname: RepoolOpensFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {pool: down, severity: critical}
            exp_annotations: {summary: Most attempts of pool down to open a resource fail.}
      - alertname: RepoolLongLease
        eval_time: 15m
        exp_alerts:
          - exp_labels: {pool: stuck, severity: warning}
            exp_annotations: {summary: A lease of pool stuck has been held for 15m 0s.}
