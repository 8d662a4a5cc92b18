{{- $this := list $ "preflight" -}}
# `helm test` runs it.
apiVersion: v1
kind: Pod
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
  annotations: {helm.sh/hook: test}
spec:
  serviceAccountName: foresail-scaler
  restartPolicy: Never
  {{- include "foresail.pod" $this | nindent 2 }}
  containers:
  - command: [foresail-scaler, preflight]
    {{- include "foresail.container" $this | nindent 4 }}
