# Sends new pods to foresail-scaler, to be sized and routed. Apply deploy/scaler.yaml first.
# The scaler makes the certificate and fills in caBundle.
apiVersion: v1
kind: Service
metadata: {name: foresail-webhook, namespace: foresail}
spec:
  selector: {app.kubernetes.io/name: foresail-scaler}
  ports: [{port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: foresail}
webhooks:
- name: pods.foresail.dev
  clientConfig:
    service: {name: foresail-webhook, namespace: foresail, path: /pods}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  namespaceSelector:
    matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, foresail]}]
  failurePolicy: Ignore # pods are created whether or not Foresail answers
  timeoutSeconds: 3
  reinvocationPolicy: IfNeeded # for sidecars that a later webhook adds
  sideEffects: None
  admissionReviewVersions: [v1]
