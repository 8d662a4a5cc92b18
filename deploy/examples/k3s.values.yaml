# k3s comes with all that Foresail needs: metrics-server, and volumes on a node's own disk.
volume: {storageClass: local-path}
# That disk ties the scaler and the trainer to one node, so make it the server.
nodeSelector: {node-role.kubernetes.io/control-plane: "true"}
# One fit at a time, for a small board.
trainer:
  extraArgs: [--workers=1]
  resources:
    limits: {cpu: 1, memory: 512Mi}
