apiVersion: v2
name: foresail
description: Sets replicas, memory and placement ahead of the load
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.34.0-0"
