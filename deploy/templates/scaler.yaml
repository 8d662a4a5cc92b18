{{- $this := list $ "scaler" -}}
{{- if and .Values.volume.enabled (not .Values.volume.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
  annotations: {{ include "foresail.keep" . }}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ .Values.volume.size }}}}
  {{- with .Values.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
spec:
  replicas: {{ .Values.scaler.replicas }}
  {{- if eq (int .Values.scaler.replicas) 1 }}
  strategy: {type: Recreate} # the volume and the NATS inside have one owner
  {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: foresail-scaler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: foresail-scaler}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: foresail-scaler
      terminationGracePeriodSeconds: 45
      {{- include "foresail.pod" $this | nindent 6 }}
      containers:
      - command: [foresail-scaler]
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        livenessProbe: {httpGet: {path: /healthz, port: health}, timeoutSeconds: 5, failureThreshold: 12}
        readinessProbe: {httpGet: {path: /readyz, port: health}, timeoutSeconds: 5}
        {{- include "foresail.container" $this | nindent 8 }}
        - --data-dir=/data
        - --step={{ .Values.scaler.step }}
        - --metrics-address=:8080
        - --health-address=:8081
        - --scheduler-profiles=foresail-scheduler,foresail-pack
        {{- if .Values.webhook.enabled }}
        - --webhook-address=:9443
        {{- end }}
        {{- if .Values.keda.enabled }}
        - --keda-address=:9090
        {{- end }}
        {{- range .Values.scaler.extraArgs }}
        - {{ quote . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
spec:
  selector: {app.kubernetes.io/name: foresail-scaler}
  ports:
  - {name: metrics, port: 8080}
  {{- if not .Values.nats.url }}
  - {name: nats, port: 4222}
  {{- end }}
  {{- if .Values.keda.enabled }}
  - {name: keda, port: 9090}
  {{- end }}
