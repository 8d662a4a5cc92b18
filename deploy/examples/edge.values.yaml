# A site that reaches no bucket, only a NATS leaf node of its own (edge-leaf.conf).
# History goes up through it and models come down. At the hub, run
#   foresail train --site harbour --bucket s3://... --nats-url ... --nats-domain hub
site: harbour
bucket: {url: none}
nats: {url: "nats://nats-leaf.nats:4222", domain: hub, loginSecret: nats-login}
