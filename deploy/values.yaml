# Each name that ends in Secret is that of a Secret in the release's namespace.

image:
  repository: foresail # none is published: see docs/install.md
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecret: ""

# This cluster's name among those that share a bucket or NATS.
site: default

# Where load is measured. With neither URL, it is metrics-server.
metrics:
  prometheus: "" # URL
  selector: "" # label matchers for every query, such as cluster="edge"
  influxdb: "" # URL
  database: ""
  tenant: ""
  username: ""
  passwordSecret: "" # key: password
  tokenSecret: "" # key: token
  caSecret: "" # key: ca.crt
  certSecret: "" # keys: tls.crt, tls.key

# Where history and models are kept.
bucket:
  url: "" # s3://BUCKET[/PREFIX]; none at a site that reaches only NATS; empty for the volume
  endpoint: "" # URL of the S3 server
  region: ""
  keysSecret: "" # keys: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
  iam: false # use the pod's role instead: see serviceAccountAnnotations
  caSecret: "" # key: ca.crt

# How models and forecasts travel.
nats:
  url: "" # empty for a server inside the scaler, with a generated token
  domain: "" # at a leaf site, the hub's JetStream domain
  loginSecret: "" # key: FORESAIL_NATS_TOKEN, or FORESAIL_NATS_USER and FORESAIL_NATS_PASSWORD
  credentialsSecret: "" # key: nats.creds
  caSecret: "" # key: ca.crt
  certSecret: "" # keys: tls.crt, tls.key

# The scaler's volume. Uninstalling keeps it.
volume:
  enabled: true
  size: 2Gi
  storageClass: "" # the cluster's default
  existingClaim: ""

scaler:
  replicas: 1 # more need nats.url, bucket.url and no volume
  step: 1m
  extraArgs: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}

# Gives new pods their memory and their scheduler. Pods are created whether or not it answers.
webhook:
  enabled: true
  excludedNamespaces: [kube-system] # and the release's own

# Lets KEDA ask the scaler for counts, at foresail-scaler.NAMESPACE:9090.
keda:
  enabled: false
  certSecret: "" # keys: tls.crt, tls.key
  caSecret: "" # key: ca.crt; callers must then show a certificate that it signed

# A second scheduler, with the profiles foresail-scheduler (spread) and foresail-pack.
scheduler:
  enabled: true
  replicas: 1
  maxRisk: 0.01 # of foresail-pack
  extraArgs: []
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

trainer:
  enabled: true # has no effect where bucket.url is none
  schedule: "17 * * * *"
  shards: 1
  extraArgs: []
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {cpu: 2, memory: 1Gi}

monitoring:
  operator: false # a PodMonitor and a PrometheusRule, for the Prometheus Operator
  labels: {} # by which Prometheus selects those two
  dashboard: false # a ConfigMap, for Grafana's sidecar

# For every pod.
podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
# For the scaler's and the trainer's accounts.
serviceAccountAnnotations: {}
