# foresail-scaler, on metrics-server and a bucket on its own volume. Apply deploy/crd first.
apiVersion: v1
kind: Namespace
metadata: {name: foresail}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: foresail-scaler, namespace: foresail}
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
subjects: [{kind: ServiceAccount, name: foresail-scaler, namespace: foresail}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: foresail-scaler, namespace: foresail}
rules:
- apiGroups: [""]
  resources: [configmaps] # the pause switch
  verbs: [list, watch]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [foresail-webhook]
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
metadata: {name: foresail-scaler, namespace: foresail}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: foresail-scaler}
subjects: [{kind: ServiceAccount, name: foresail-scaler, namespace: foresail}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: foresail-scaler, namespace: foresail}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: foresail-scaler, namespace: foresail}
spec:
  replicas: 1
  strategy: {type: Recreate} # the volume has one writer
  selector:
    matchLabels: {app.kubernetes.io/name: foresail-scaler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: foresail-scaler}
    spec:
      serviceAccountName: foresail-scaler
      terminationGracePeriodSeconds: 45
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: scaler
        image: foresail-scaler
        args: [--data-dir=/data, --bucket=/data/bucket, "--webhook-address=:9443"]
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: webhook, containerPort: 9443}
        - {name: health, containerPort: 8081}
        livenessProbe: {httpGet: {path: /healthz, port: health}}
        readinessProbe: {httpGet: {path: /readyz, port: health}}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {memory: 1Gi}
        securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
        volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: foresail-scaler}}]
