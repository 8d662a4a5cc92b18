# Sizes and places the Deployment "shop". Without `mode`, it would only recommend.
apiVersion: foresail.dev/v1alpha1
kind: PredictiveScaler
metadata: {name: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  mode: Auto
  replicas: {min: 2, max: 40}
  memory: {min: 128Mi, max: 2Gi}
  schedulerName: foresail-scheduler
