apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: foresail, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example.com/foresail.git # your clone
    targetRevision: main
    path: deploy
    helm:
      valuesObject:
        image: {repository: registry.example.com/foresail}
  destination: {server: "https://kubernetes.default.svc", namespace: foresail}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]
  ignoreDifferences: # the scaler fills in its certificate
  - group: admissionregistration.k8s.io
    kind: MutatingWebhookConfiguration
    name: foresail
    jqPathExpressions: [".webhooks[].clientConfig.caBundle"]
