{{- if .Values.monitoring.operator }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: foresail, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson .Values.monitoring.labels }}}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [foresail-scaler, foresail-scheduler]}]
  podMetricsEndpoints:
  - {port: metrics, honorLabels: true} # `namespace` is the workload's
  - {port: https, scheme: https, tlsConfig: {insecureSkipVerify: true}} # the scheduler signs its own certificate
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: foresail, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson .Values.monitoring.labels }}}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: foresail-dashboard, namespace: {{ quote .Release.Namespace }}, labels: {grafana_dashboard: "1"}}
data:
  foresail.json: |
    {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
