---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: predictivescalers.foresail.dev
spec:
  group: foresail.dev
  names:
    categories:
    - autoscaling
    kind: PredictiveScaler
    listKind: PredictiveScalerList
    plural: predictivescalers
    shortNames:
    - ps
    singular: predictivescaler
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetRef.name
      name: Target
      type: string
    - jsonPath: .status.mode
      name: Mode
      type: string
    - jsonPath: .status.replicas.current
      name: Current
      type: integer
    - jsonPath: .status.replicas.wanted
      name: Wanted
      type: integer
    - jsonPath: .status.memory.containers[0].limit
      name: Memory
      type: string
    - jsonPath: .status.model.trainedThrough
      name: Model Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.replicas.reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PredictiveScaler sizes a workload's replicas and memory ahead
          of its load.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What to size, and within which bounds.
            properties:
              events:
                description: Known occasions that need a least number of replicas.
                items:
                  description: |-
                    Event is a window in which the workload needs at least so many replicas.
                    They are asked for ahead of it by the start-up time.
                  properties:
                    at:
                      description: 'When a single event starts, in local time: "2027-11-26T09:00".'
                      pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}$
                      type: string
                    duration:
                      description: How long it lasts, such as 8h.
                      maxLength: 32
                      pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$
                      type: string
                      x-kubernetes-validations:
                      - message: must be above zero
                        rule: duration(self) > duration('0s')
                    name:
                      description: Names the event in status.
                      maxLength: 63
                      minLength: 1
                      type: string
                    replicas:
                      description: The fewest replicas during the event.
                      format: int32
                      minimum: 1
                      type: integer
                    schedule:
                      description: 'When a repeating event starts, as five cron fields:
                        "0 9 * * MON-FRI".'
                      maxLength: 128
                      pattern: ^[-0-9A-Za-z*,/?]+( +[-0-9A-Za-z*,/?]+){4}$
                      type: string
                    timeZone:
                      description: Overrides spec.timeZone for this event.
                      maxLength: 64
                      pattern: ^[A-Za-z][A-Za-z0-9_+/-]*$
                      type: string
                  required:
                  - duration
                  - name
                  - replicas
                  type: object
                  x-kubernetes-validations:
                  - message: set one of schedule and at
                    rule: has(self.schedule) != has(self.at)
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              load:
                description: What replicas are sized for. The default is the workload's
                  total CPU, in cores.
                properties:
                  preset:
                    description: Takes requests a second, errors and latency from
                      this proxy's metrics.
                    enum:
                    - traefik
                    - haproxy
                    - envoy
                    - ingress-nginx
                    type: string
                  query:
                    description: 'A query that gives one series: the workload''s total
                      load.'
                    maxLength: 4096
                    minLength: 1
                    type: string
                  service:
                    description: The Service, in this namespace, that the proxy sends
                      to. The default is the workload's name.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set one of query and preset
                  rule: has(self.query) != has(self.preset)
                - message: service needs preset
                  rule: '!has(self.service) || has(self.preset)'
              memory:
                description: Bounds on each container's memory. Leave out to scale
                  replicas only.
                properties:
                  allowEviction:
                    description: |-
                      Lets Foresail replace a pod that cannot be resized in place. It does so
                      through eviction, so disruption budgets hold.
                    type: boolean
                  containers:
                    description: Rules for single containers, which override the ones
                      above.
                    items:
                      description: ContainerRule is the memory rule of one container.
                      properties:
                        max:
                          allOf:
                          - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          - pattern: ^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            The highest request and limit for a container, such as 2Gi. Without it, the
                            largest node is the bound.
                          maxLength: 20
                          x-kubernetes-int-or-string: true
                        min:
                          allOf:
                          - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          - pattern: ^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            The lowest limit for a container, such as 128Mi. Without it, a limit never
                            goes below the pod template's.
                          maxLength: 20
                          x-kubernetes-int-or-string: true
                        name:
                          description: The container's name.
                          maxLength: 63
                          type: string
                        skip:
                          description: Leaves this container as the template has it.
                          type: boolean
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: min must not be above max
                        rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                          <= 0'
                      - message: 'max must be above 1Mi: give a unit, such as 512Mi'
                        rule: '!has(self.max) || quantity(string(self.max)).isGreaterThan(quantity(''1Mi''))'
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  max:
                    allOf:
                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    - pattern: ^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The highest request and limit for a container, such as 2Gi. Without it, the
                      largest node is the bound.
                    maxLength: 20
                    x-kubernetes-int-or-string: true
                  min:
                    allOf:
                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    - pattern: ^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The lowest limit for a container, such as 128Mi. Without it, a limit never
                      goes below the pod template's.
                    maxLength: 20
                    x-kubernetes-int-or-string: true
                  mode:
                    description: Overrides spec.mode for memory.
                    enum:
                    - Recommend
                    - UpOnly
                    - Auto
                    type: string
                  policy:
                    description: The rule that sizes memory. The default is foresail.
                    properties:
                      name:
                        description: The name, as the command line takes it.
                        maxLength: 63
                        pattern: ^[a-z][-a-z0-9]*$
                        type: string
                      settings:
                        additionalProperties:
                          type: string
                        description: Its settings, as strings.
                        maxProperties: 32
                        type: object
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: min must not be above max
                  rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                    <= 0'
                - message: 'max must be above 1Mi: give a unit, such as 512Mi'
                  rule: '!has(self.max) || quantity(string(self.max)).isGreaterThan(quantity(''1Mi''))'
              mode:
                default: Recommend
                description: |-
                  Recommend reports and changes nothing. UpOnly adds replicas and memory but
                  takes none away. Auto does both.
                enum:
                - Recommend
                - UpOnly
                - Auto
                type: string
              model:
                description: The forecasting model. The default, auto, picks on held-out
                  history.
                properties:
                  name:
                    description: The name, as the command line takes it.
                    maxLength: 63
                    pattern: ^[a-z][-a-z0-9]*$
                    type: string
                  settings:
                    additionalProperties:
                      type: string
                    description: Its settings, as strings.
                    maxProperties: 32
                    type: object
                required:
                - name
                type: object
              policy:
                description: The rule that turns a forecast into replicas. The default
                  is foresail.
                properties:
                  name:
                    description: The name, as the command line takes it.
                    maxLength: 63
                    pattern: ^[a-z][-a-z0-9]*$
                    type: string
                  settings:
                    additionalProperties:
                      type: string
                    description: Its settings, as strings.
                    maxProperties: 32
                    type: object
                required:
                - name
                type: object
              replicaCapacity:
                description: |-
                  The load that one replica serves, in the unit of the load. When left out it
                  is worked out from the pods' CPU requests and the CPU that the load costs.
                exclusiveMinimum: true
                minimum: 0
                type: number
              replicas:
                description: Bounds on the replica count. Leave out to size memory
                  only.
                properties:
                  driver:
                    description: |-
                      Who writes the count. With KEDA, Foresail only answers KEDA's
                      external-scaler calls. The default is Foresail.
                    enum:
                    - Foresail
                    - KEDA
                    type: string
                  fallback:
                    description: |-
                      The fewest replicas while there are no metrics. A higher count is held, not
                      lowered to this. The default is min, and at least 1.
                    format: int32
                    minimum: 1
                    type: integer
                  max:
                    description: The most replicas.
                    format: int32
                    maximum: 100000
                    minimum: 1
                    type: integer
                  min:
                    default: 1
                    description: |-
                      The fewest replicas. With 0 the workload sleeps when idle, and is woken
                      ahead of the forecast.
                    format: int32
                    minimum: 0
                    type: integer
                  mode:
                    description: Overrides spec.mode for replicas.
                    enum:
                    - Recommend
                    - UpOnly
                    - Auto
                    type: string
                  startup:
                    description: |-
                      How long a new replica takes to serve, such as 90s. When left out it is
                      measured from the pods.
                    maxLength: 32
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$
                    type: string
                    x-kubernetes-validations:
                    - message: must be at most 1h
                      rule: duration(self) <= duration('1h')
                required:
                - max
                type: object
                x-kubernetes-validations:
                - message: min must not be above max
                  rule: '!has(self.min) || self.min <= self.max'
                - message: fallback must not be above max
                  rule: '!has(self.fallback) || self.fallback <= self.max'
              schedulerName:
                description: |-
                  Routes new pods to this scheduler, such as foresail-scheduler, for as long
                  as its lease is fresh. Has no effect in Recommend mode.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              serviceLevel:
                default: 0.99
                description: The share of steps that should have enough ready capacity.
                maximum: 0.9999
                minimum: 0.5
                type: number
              targetRef:
                description: |-
                  The workload, in this namespace: a Deployment, a StatefulSet, anything with
                  a scale subresource, or a DaemonSet for memory only.
                properties:
                  apiVersion:
                    default: apps/v1
                    description: The workload's group and version.
                    maxLength: 317
                    pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$
                    type: string
                  kind:
                    description: The workload's kind.
                    maxLength: 63
                    pattern: ^[A-Z][A-Za-z0-9]*$
                    type: string
                  name:
                    description: The workload's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: 'targetRef cannot change: make a new PredictiveScaler'
                  rule: self == oldSelf
              timeZone:
                description: |-
                  The IANA zone, such as Europe/Berlin, in which the load's days and weeks are
                  counted and events are timed. The default is UTC.
                maxLength: 64
                pattern: ^[A-Za-z][A-Za-z0-9_+/-]*$
                type: string
            required:
            - targetRef
            type: object
            x-kubernetes-validations:
            - message: set replicas, memory or both
              rule: has(self.replicas) || has(self.memory)
            - message: 'a DaemonSet has no replica count: set memory only'
              rule: self.targetRef.kind != 'DaemonSet' || !has(self.replicas)
            - message: events need replicas
              rule: '!has(self.events) || has(self.replicas)'
            - message: an event asks for more than replicas.max
              rule: '!has(self.events) || !has(self.replicas) || self.events.all(e,
                e.replicas <= self.replicas.max)'
            - message: 'replicas.min 0 needs load: with no pods there is no CPU to
                wake on'
              rule: '!has(self.replicas) || !has(self.replicas.min) || self.replicas.min
                > 0 || has(self.load)'
          status:
            description: What Foresail last decided, and why.
            properties:
              comparison:
                description: What Foresail's decisions would have cost and missed
                  over the last week, beside what really ran.
                properties:
                  actual:
                    description: What really ran.
                    properties:
                      kills:
                        description: Out-of-memory kills.
                        format: int32
                        type: integer
                      memoryGiBHours:
                        description: Memory requested, summed over time.
                        type: number
                      replicaHours:
                        description: Replicas asked for, summed over time.
                        type: number
                      shortfallPercent:
                        description: The percentage of the load that was beyond the
                          ready replicas' capacity.
                        type: number
                    required:
                    - kills
                    - memoryGiBHours
                    - replicaHours
                    - shortfallPercent
                    type: object
                  foresail:
                    description: Had every decision been carried out.
                    properties:
                      kills:
                        description: Out-of-memory kills.
                        format: int32
                        type: integer
                      memoryGiBHours:
                        description: Memory requested, summed over time.
                        type: number
                      replicaHours:
                        description: Replicas asked for, summed over time.
                        type: number
                      shortfallPercent:
                        description: The percentage of the load that was beyond the
                          ready replicas' capacity.
                        type: number
                    required:
                    - kills
                    - memoryGiBHours
                    - replicaHours
                    - shortfallPercent
                    type: object
                  since:
                    description: The start of the window.
                    format: date-time
                    type: string
                required:
                - actual
                - foresail
                - since
                type: object
              conditions:
                description: Ready, Active, Forecasting, ReplicasSettled and MemorySettled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              memory:
                description: The last decision on memory.
                properties:
                  containers:
                    description: What each container should have.
                    items:
                      description: ContainerStatus is the memory that Foresail wants
                        for one container.
                      properties:
                        limit:
                          anyOf:
                          - type: integer
                          - type: string
                          description: The limit for a running pod.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        message:
                          description: What settled the size, in one sentence.
                          type: string
                        name:
                          description: The container's name.
                          type: string
                        nodeClass:
                          description: The class of nodes that this size is for. Only
                            a DaemonSet has one.
                          type: string
                        provisional:
                          description: Too little has been measured to give any pod
                            less than it has.
                          type: boolean
                        reason:
                          description: What settled the size, in one word.
                          type: string
                        request:
                          anyOf:
                          - type: integer
                          - type: string
                          description: The request for a running pod.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        startupPeak:
                          anyOf:
                          - type: integer
                          - type: string
                          description: The most that a start was seen to use. The
                            limit covers it.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  mode:
                    description: 'The mode in force: Recommend while paused, or while
                      another autoscaler owns memory.'
                    enum:
                    - Recommend
                    - UpOnly
                    - Auto
                    type: string
                required:
                - mode
                type: object
              mode:
                description: 'The mode in force, for display: Paused, one mode, or
                  those of replicas and memory where they differ.'
                type: string
              model:
                description: The forecasting model that is loaded.
                properties:
                  name:
                    description: The kind of model.
                    type: string
                  trainedThrough:
                    description: The time of the last sample that it was trained on.
                    format: date-time
                    type: string
                  version:
                    description: Its version, as `foresail models` lists it.
                    format: int64
                    type: integer
                required:
                - name
                - trainedThrough
                - version
                type: object
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              replicas:
                description: The last decision on replicas.
                properties:
                  asleep:
                    description: Whether Foresail itself took the workload to zero.
                      A zero that anyone else set is left alone.
                    type: boolean
                  capacity:
                    description: The load that one replica serves, as given or learned.
                    type: number
                  current:
                    description: The count that the workload asks for now.
                    format: int32
                    type: integer
                  lastScaleTime:
                    description: When Foresail last changed the count.
                    format: date-time
                    type: string
                  message:
                    description: What settled Wanted, in one sentence.
                    type: string
                  mode:
                    description: 'The mode in force: Recommend while paused, or while
                      another autoscaler owns the count.'
                    enum:
                    - Recommend
                    - UpOnly
                    - Auto
                    type: string
                  ready:
                    description: How many pods are ready.
                    format: int32
                    type: integer
                  reason:
                    description: What settled Wanted, in one word.
                    type: string
                  recentPeak:
                    description: The highest count of the last day, which the workload
                      gets when Foresail lets go of it.
                    format: int32
                    type: integer
                  startup:
                    description: How long a new replica takes to serve, as given or
                      measured.
                    type: string
                  wanted:
                    description: The count that Foresail wants.
                    format: int32
                    type: integer
                required:
                - current
                - message
                - mode
                - ready
                - reason
                - wanted
                type: object
              selector:
                description: The label selector of the workload's pods.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
