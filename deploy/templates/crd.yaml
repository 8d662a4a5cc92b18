{{- /* A template, and not under crds/, which Helm never upgrades. Removing it would delete every PredictiveScaler. */ -}}
{{- $crd := .Files.Get "crd/foresail.dev_predictivescalers.yaml" | fromYaml -}}
{{- $_ := merge $crd.metadata.annotations (include "foresail.keep" . | fromYaml) -}}
{{ toYaml $crd }}
