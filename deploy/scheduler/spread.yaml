# Puts each pod where it adds the least risk of overload.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection:
  # The webhook routes pods here only while this lease, in the scaler's namespace, is fresh.
  resourceName: foresail-scheduler
  resourceNamespace: foresail
profiles:
  - schedulerName: foresail-scheduler
    plugins:
      multiPoint:
        enabled:
          # More than all others together, so that none lifts a node that would overflow.
          - {name: Foresail, weight: 30}
          # Raised with it, so that what users prefer outweighs small risks.
          - {name: TaintToleration, weight: 8}
          - {name: NodeAffinity, weight: 8}
          - {name: InterPodAffinity, weight: 7}
        # Foresail binds in its place, and leaves the reason for its choice on the pod.
        disabled: [{name: DefaultBinder}]
      score:
        # Foresail counts requests itself where it has nothing better. Their filters stay.
        disabled: [{name: NodeResourcesFit}, {name: NodeResourcesBalancedAllocation}]
    pluginConfig:
      - name: Foresail
        args: {strategy: Spread}
