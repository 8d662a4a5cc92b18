# promtool test rules deploy/monitoring/alerts_test.yaml
# All is well for an hour, and then nothing is.
rule_files: [alerts.yaml]
tests:
- interval: 1m
  input_series:
  - {series: foresail_period_duration_seconds_count, values: 0+4x60 240x120}
  - {series: 'foresail_condition{namespace="shop",name="web",type="Ready"}', values: 1x60 0x120}
  - {series: 'foresail_load{namespace="shop",name="web"}', values: 30x60 50x120}
  - {series: 'foresail_replicas_current{namespace="shop",name="web"}', values: 4x180}
  - {series: 'foresail_replica_capacity{namespace="shop",name="web"}', values: 10x180}
  - {series: 'foresail_model_age_seconds{namespace="shop",name="web"}', values: 3600x60 180000x120}
  - {series: foresail_nats_connected, values: 1x60 0x120}
  - {series: foresail_history_failing, values: 0x60 1x120}
  - {series: foresail_history_dropped_bytes_total, values: 0x60 0+100x120}
  - {series: foresail_scheduler_measured_nodes, values: 3x60 0x120}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 59m, exp_samples: []}
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 150m
    exp_samples:
    - {labels: '{alertname="ForesailNotDeciding"}', value: 1}
    - {labels: '{alertname="ForesailWorkloadNotReady"}', value: 1}
    - {labels: '{alertname="ForesailWorkloadShort"}', value: 1}
    - {labels: '{alertname="ForesailModelOld"}', value: 1}
    - {labels: '{alertname="ForesailNATSAway"}', value: 1}
    - {labels: '{alertname="ForesailHistoryStuck"}', value: 1}
    - {labels: '{alertname="ForesailHistoryLost"}', value: 1}
    - {labels: '{alertname="ForesailSchedulerBlind"}', value: 1}
