{{- $this := list $ "preflight" -}}
# `helm test` runs it.
apiVersion: v1
kind: Pod
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
  annotations: {{ merge (dict "helm.sh/hook" "test") .Values.podAnnotations | toJson }}
spec:
  serviceAccountName: foresail-scaler
  restartPolicy: Never
  {{- include "foresail.pod" $this | nindent 2 }}
  containers:
  - command: [foresail-scaler, preflight]
    {{- include "foresail.container" $this | nindent 4 }}
