{{/* How a component reaches NATS, the bucket and the metrics. Each template here takes (list $ COMPONENT). */}}

{{/* The Secrets to mount, each with the flags that name its files. */}}
{{- define "foresail.secrets" -}}
{{- $v := (first .).Values -}}
{{- $component := last . -}}
{{- $all := list
  (dict "dir" "nats-credentials" "secret" $v.nats.credentialsSecret "flags" (dict "nats-credentials" "nats.creds"))
  (dict "dir" "nats-ca" "secret" $v.nats.caSecret "flags" (dict "nats-ca" "ca.crt"))
  (dict "dir" "nats-cert" "secret" $v.nats.certSecret "flags" (dict "nats-cert" "tls.crt" "nats-key" "tls.key")) -}}
{{- if ne $component "scheduler" -}}
{{- $all = append $all (dict "dir" "s3-ca" "secret" $v.bucket.caSecret "flags" (dict "s3-ca" "ca.crt")) -}}
{{- end -}}
{{- if has $component (list "scaler" "preflight") -}}
{{- $all = concat $all (list
  (dict "dir" "metrics-password" "secret" $v.metrics.passwordSecret "flags" (dict "source-password-file" "password"))
  (dict "dir" "metrics-token" "secret" $v.metrics.tokenSecret "flags" (dict "source-token-file" "token"))
  (dict "dir" "metrics-ca" "secret" $v.metrics.caSecret "flags" (dict "source-ca-file" "ca.crt"))
  (dict "dir" "metrics-cert" "secret" $v.metrics.certSecret "flags" (dict "source-cert-file" "tls.crt" "source-key-file" "tls.key"))) -}}
{{- end -}}
{{- if and (eq $component "scaler") $v.keda.enabled -}}
{{- $all = append $all (dict "dir" "keda-cert" "secret" $v.keda.certSecret "flags" (dict "keda-cert" "tls.crt" "keda-key" "tls.key")) -}}
{{- $all = append $all (dict "dir" "keda-ca" "secret" $v.keda.caSecret "flags" (dict "keda-ca" "ca.crt")) -}}
{{- end -}}
{{- range $all }}{{ if .secret }}
- {{ toJson . }}
{{- end }}{{ end }}
{{- end }}

{{/* Flags by name. An empty one is left out. */}}
{{- define "foresail.flags" -}}
{{- $ := first . -}}
{{- $v := $.Values -}}
{{- $component := last . -}}
site: {{ quote $v.site }}
{{- if $v.nats.url }}
nats-url: {{ quote $v.nats.url }}
nats-domain: {{ quote $v.nats.domain }}
{{- else if eq $component "scaler" }}
nats-listen: ":4222"
nats-token-secret: foresail-nats
{{- else }}
nats-url: nats://foresail-scaler.{{ $.Release.Namespace }}.svc:4222
{{- end }}
{{- if ne $component "scheduler" }}
bucket: {{ $v.bucket.url | default "/data/bucket" | quote }}
s3-endpoint: {{ quote $v.bucket.endpoint }}
s3-region: {{ quote $v.bucket.region }}
s3-credentials: {{ ternary "iam" "" $v.bucket.iam | quote }}
{{- end }}
{{- if has $component (list "scaler" "preflight") }}
prometheus: {{ quote $v.metrics.prometheus }}
prometheus-selector: {{ quote $v.metrics.selector }}
influxdb: {{ quote $v.metrics.influxdb }}
influxdb-database: {{ quote $v.metrics.database }}
source-tenant: {{ quote $v.metrics.tenant }}
source-username: {{ quote $v.metrics.username }}
{{- end }}
{{- range $mount := include "foresail.secrets" . | fromYamlArray }}
{{- range $flag, $file := $mount.flags }}
{{ $flag }}: /secrets/{{ $mount.dir }}/{{ $file }}
{{- end }}
{{- end }}
{{- end }}
