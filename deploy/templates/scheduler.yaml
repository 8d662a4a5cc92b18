{{- if .Values.scheduler.enabled }}
{{- $this := list $ "scheduler" }}
{{- $config := .Files.Get "scheduler/spread.yaml" | fromYaml }}
{{- $pack := first (.Files.Get "scheduler/pack.yaml" | fromYaml).profiles }}
{{- $_ := set (first $pack.pluginConfig).args "maxRisk" (float64 .Values.scheduler.maxRisk) }}
{{- $_ = set $config "profiles" (append $config.profiles $pack) }}
{{- $_ = set $config.leaderElection "resourceNamespace" .Release.Namespace }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
spec:
  replicas: {{ .Values.scheduler.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: foresail-scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: foresail-scheduler}
      # The configuration is read only at the start.
      annotations: {{ merge (dict "foresail.dev/config" (toYaml $config | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      serviceAccountName: foresail-scheduler
      {{- include "foresail.pod" $this | nindent 6 }}
      containers:
      - command: [foresail-scheduler]
        ports: [{name: https, containerPort: 10259}]
        livenessProbe: {httpGet: {path: /livez, port: https, scheme: HTTPS}, timeoutSeconds: 5, failureThreshold: 12}
        readinessProbe: {httpGet: {path: /readyz, port: https, scheme: HTTPS}, timeoutSeconds: 5}
        {{- include "foresail.container" $this | nindent 8 }}
        - --config=/config/config.yaml
        - --authentication-skip-lookup
        - --authorization-always-allow-paths=/healthz,/livez,/readyz,/metrics
        {{- range .Values.scheduler.extraArgs }}
        - {{ quote . }}
        {{- end }}
{{- end }}
