# Reports what it would do with the Deployment "shop". With `mode: Auto` it sizes and places it.
apiVersion: foresail.dev/v1alpha1
kind: PredictiveScaler
metadata: {name: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  mode: Recommend
  replicas: {min: 2, max: 40}
  memory: {min: 128Mi, max: 2Gi}
  schedulerName: foresail-scheduler
