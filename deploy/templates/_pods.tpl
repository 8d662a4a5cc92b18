{{/* Names are fixed, as a cluster has one Foresail. Each template here takes (list $ COMPONENT). */}}

{{- define "foresail.metadata" -}}
{{- $ := first . -}}
name: foresail-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels: {app.kubernetes.io/name: foresail-{{ last . }}, app.kubernetes.io/part-of: foresail}
{{- end }}

{{- define "foresail.pod" -}}
{{- $ := first . -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false
{{- with $.Values.image.pullSecret }}
imagePullSecrets: [{name: {{ quote . }}}]
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
volumes:
{{- range include "foresail.secrets" . | fromYamlArray }}
- {name: {{ .dir }}, secret: {secretName: {{ quote .secret }}}}
{{- end }}
{{- if eq (last .) "scheduler" }}
- {name: config, configMap: {name: foresail-scheduler}}
{{- else if include "foresail.hasData" . }}
- name: data
  {{- if $.Values.volume.enabled }}
  persistentVolumeClaim: {claimName: {{ $.Values.volume.existingClaim | default "foresail-scaler" | quote }}}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- if ne (last .) "scaler" }}
affinity: # the volume is attached to the scaler's node
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app.kubernetes.io/name: foresail-scaler}}}
{{- end }}
{{- end }}
{{- end }}

{{- define "foresail.hasData" -}}
{{- if or (eq (last .) "scaler") (not (first .).Values.bucket.url) }}true{{ end -}}
{{- end }}

{{/* A container but for its command. It ends inside args, for the caller to add its own. */}}
{{- define "foresail.container" -}}
{{- $ := first . -}}
{{- $component := last . -}}
{{- $own := get $.Values $component | default $.Values.scaler -}}
name: {{ $component }}
image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
resources: {{ toJson $own.resources }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
{{- range include "foresail.secrets" . | fromYamlArray }}
- {name: {{ .dir }}, mountPath: /secrets/{{ .dir }}, readOnly: true}
{{- end }}
{{- if eq $component "scheduler" }}
- {name: config, mountPath: /config, readOnly: true}
{{- else if include "foresail.hasData" . }}
- {name: data, mountPath: /data}
{{- end }}
envFrom:
{{- with $.Values.nats.loginSecret }}
- secretRef: {name: {{ quote . }}}
{{- end }}
{{- if and $.Values.bucket.keysSecret (ne $component "scheduler") }}
- secretRef: {name: {{ quote $.Values.bucket.keysSecret }}}
{{- end }}
env:
- {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}}
{{- if and (not $.Values.nats.url) (ne $component "scaler") }}
- {name: FORESAIL_NATS_TOKEN, valueFrom: {secretKeyRef: {name: foresail-nats, key: token}}}
{{- end }}
{{- /* So that `kubectl exec` into the scaler runs foresail with no flags. */}}
{{- range $flag, $value := include "foresail.flags" . | fromYaml }}
{{- if and $value (eq $component "scaler") (regexMatch "^(site|bucket|s3-.*|nats-(url|domain|credentials|ca|cert|key))$" $flag) }}
- {name: FORESAIL_{{ $flag | replace "-" "_" | upper }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
args:
{{- range $flag, $value := include "foresail.flags" . | fromYaml }}
{{- if $value }}
- {{ printf "--%s=%s" $flag $value | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Annotations by which Helm, Flux and Argo CD leave an object behind. */}}
{{- define "foresail.keep" -}}
{helm.sh/resource-policy: keep, argocd.argoproj.io/sync-options: "Delete=false,Prune=false"}
{{- end }}
