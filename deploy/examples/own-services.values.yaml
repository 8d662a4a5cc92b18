# Your own Prometheus, S3 and NATS, with two scalers and no volume.
metrics: {prometheus: "http://prometheus.monitoring:9090"}
bucket: {url: "s3://foresail", endpoint: "https://minio.example.com", keysSecret: s3-keys, caSecret: s3-ca}
nats: {url: "tls://nats.example.com:4222", loginSecret: nats-login, caSecret: nats-ca}
volume: {enabled: false}
scaler: {replicas: 2}
scheduler: {replicas: 2}
trainer: {shards: 2}
