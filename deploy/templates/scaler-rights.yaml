{{- $metadata := include "foresail.metadata" (list $ "scaler") -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: foresail-scaler}
rules:
- apiGroups: [foresail.dev]
  resources: [predictivescalers]
  verbs: [get, list, watch, patch] # patch: `release` pauses them
- apiGroups: [foresail.dev]
  resources: [predictivescalers/status]
  verbs: [patch]
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [get, list, watch]
- apiGroups: ["*"]
  resources: ["*/scale"]
  verbs: [get, update]
- apiGroups: [""]
  resources: [pods, nodes]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [limitranges, resourcequotas]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods, pods/resize] # pods: annotations
  verbs: [patch]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [foresail]
  verbs: [get, patch]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch]
- apiGroups: [autoscaling.k8s.io]
  resources: [verticalpodautoscalers]
  verbs: [list]
- apiGroups: [metrics.k8s.io]
  resources: [pods]
  verbs: [list]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: foresail-scaler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: foresail-scaler}
subjects: [{kind: ServiceAccount, name: foresail-scaler, namespace: {{ quote .Release.Namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- $metadata | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [configmaps] # the pause switch
  verbs: [list, watch]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [foresail-nats, foresail-webhook]
  verbs: [get, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create] # which cannot be narrowed by name
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch, create, update]
- apiGroups: [""]
  resources: [events] # of the election
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: foresail-scaler}
subjects: [{kind: ServiceAccount, name: foresail-scaler, namespace: {{ quote .Release.Namespace }}}]
