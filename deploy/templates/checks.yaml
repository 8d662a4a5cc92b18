{{- /* Refuses values that are each valid, but do not go together. */ -}}
{{- with .Values -}}
{{- $s3 := hasPrefix "s3://" .bucket.url -}}
{{- if regexMatch ":[^/]*$" (regexReplaceAll "@.*" .image.repository "") }}{{ fail "image.repository ends in a tag: give that as image.tag" }}{{ end -}}
{{- $step := mul (regexFind "[0-9]+" .scaler.step) (get (dict "s" 1 "m" 60 "h" 3600) (regexFind "[smh]" .scaler.step)) -}}
{{- if mod 86400 $step }}{{ fail "scaler.step must divide a day" }}{{ end -}}
{{- if and .keda.caSecret (not .keda.certSecret) }}{{ fail "keda.caSecret needs keda.certSecret" }}{{ end -}}
{{- if and .metrics.prometheus .metrics.influxdb }}{{ fail "set metrics.prometheus or metrics.influxdb, not both" }}{{ end -}}
{{- if ne $s3 (ne .bucket.endpoint "") }}{{ fail "an s3:// bucket.url and bucket.endpoint need each other" }}{{ end -}}
{{- if and (eq .bucket.url "none") (not .nats.url) }}{{ fail "bucket.url none needs nats.url, through which history and models then go" }}{{ end -}}
{{- if and (not .volume.enabled) (not .bucket.url) }}{{ fail "without the volume, history would be lost at each restart: set bucket.url" }}{{ end -}}
{{- if and (not .nats.url) (or .nats.domain .nats.loginSecret .nats.credentialsSecret .nats.caSecret .nats.certSecret) -}}
{{- fail "the other nats values need nats.url" -}}
{{- end -}}
{{- if and (gt (int .scaler.replicas) 1) (or .volume.enabled (not .nats.url)) -}}
{{- fail "scaler.replicas above 1 needs nats.url, bucket.url and volume.enabled false" -}}
{{- end -}}
{{- end -}}
