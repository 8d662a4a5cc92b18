{{- if and .Values.trainer.enabled (ne .Values.bucket.url "none") }}
{{- $this := list $ "trainer" }}
# It has no rights: the trainer never talks to Kubernetes.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
automountServiceAccountToken: false
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "foresail.metadata" $this | nindent 2 }}
spec:
  schedule: {{ quote .Values.trainer.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: {{ .Values.trainer.shards }}
      parallelism: {{ .Values.trainer.shards }}
      backoffLimitPerIndex: 0 # the next run is the retry, and one shard's failure must not stop the others
      activeDeadlineSeconds: 7200 # a pod that never starts would forbid all later runs
      template:
        metadata:
          labels: {app.kubernetes.io/name: foresail-trainer}
          annotations: {{ toJson .Values.podAnnotations }}
        spec:
          serviceAccountName: foresail-trainer
          restartPolicy: Never
          {{- include "foresail.pod" $this | nindent 10 }}
          containers:
          - command: [foresail, train]
            {{- include "foresail.container" $this | nindent 12 }}
            - --allow-empty
            - --shards={{ .Values.trainer.shards }}
            {{- range .Values.trainer.extraArgs }}
            - {{ quote . }}
            {{- end }}
{{- end }}
