# Fills the fewest nodes that keep the risk of overload within maxRisk.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection:
  # The webhook routes pods here only while this lease, in the scaler's namespace, is fresh.
  resourceName: foresail-scheduler
  resourceNamespace: foresail
profiles:
  - schedulerName: foresail-pack
    plugins:
      multiPoint:
        # At 14, no other score can lift a node that would overflow above one that would not.
        # Spreading by count gets half its usual weight, as it takes a small node for a large one.
        enabled: [{name: Foresail, weight: 14}, {name: PodTopologySpread, weight: 1}]
        # Foresail binds in its place, and leaves the reason for its choice on the pod.
        disabled: [{name: DefaultBinder}]
      score:
        # Foresail counts requests itself where it has nothing better. Their filters stay.
        disabled: [{name: NodeResourcesFit}, {name: NodeResourcesBalancedAllocation}]
    pluginConfig:
      - name: Foresail
        args: {strategy: Pack, maxRisk: 0.01}
