{{- if .Values.webhook.enabled }}
# The scaler makes the certificate and fills in caBundle.
apiVersion: v1
kind: Service
metadata:
  {{- include "foresail.metadata" (list $ "webhook") | nindent 2 }}
spec:
  selector: {app.kubernetes.io/name: foresail-scaler}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: foresail}
webhooks:
- name: pods.foresail.dev
  clientConfig:
    service: {name: foresail-webhook, namespace: {{ quote .Release.Namespace }}, path: /pods}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  namespaceSelector:
    matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: {{ append .Values.webhook.excludedNamespaces .Release.Namespace | toJson }}}]
  failurePolicy: Ignore # pods are created whether or not Foresail answers
  timeoutSeconds: 3
  reinvocationPolicy: IfNeeded # for sidecars that a later webhook adds
  sideEffects: None
  admissionReviewVersions: [v1]
{{- end }}
