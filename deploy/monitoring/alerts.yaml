# Scrape with honor_labels, so that `namespace` is the workload's and not the scaler's.
groups:
- name: foresail
  rules:
  - alert: ForesailNotDeciding
    expr: absent(sum(increase(foresail_period_duration_seconds_count[10m])) > 0)
    for: 5m
    labels: {severity: critical}
    annotations: {summary: "No scaler is deciding: replicas and memory stay as they are, whatever the load."}
  - alert: ForesailWorkloadNotReady
    expr: max by (namespace, name) (foresail_condition{type="Ready"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "{{ $labels.namespace }}/{{ $labels.name }} cannot be sized: see its Ready condition."}
  - alert: ForesailWorkloadShort
    expr: max by (namespace, name) (foresail_load > foresail_replicas_current * foresail_replica_capacity > 0)
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "{{ $labels.namespace }}/{{ $labels.name }} has more load than its replicas serve."}
  - alert: ForesailModelOld
    expr: max by (namespace, name) (foresail_model_age_seconds) > 48 * 3600
    labels: {severity: warning}
    annotations: {summary: "The model of {{ $labels.namespace }}/{{ $labels.name }} is two days old: see the trainer's jobs."}
  - alert: ForesailNATSAway
    expr: min(foresail_nats_connected) == 0
    for: 15m
    labels: {severity: warning}
    annotations: {summary: "The scaler cannot reach NATS, so the scheduler counts requests."}
  - alert: ForesailHistoryStuck
    expr: max(foresail_history_failing) == 1
    for: 1h
    labels: {severity: warning}
    annotations: {summary: "History is not being delivered: see the bucket and the scaler's volume."}
  - alert: ForesailHistoryLost
    expr: sum(increase(foresail_history_dropped_bytes_total[15m])) > 0
    labels: {severity: critical}
    annotations: {summary: "The scaler has no room for undelivered history, and is dropping some."}
  - alert: ForesailSchedulerBlind
    expr: max(foresail_scheduler_measured_nodes) == 0
    for: 30m
    labels: {severity: warning}
    annotations: {summary: "The scheduler hears nothing from the scaler, and counts requests."}
