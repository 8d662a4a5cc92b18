package v1alpha1

// The types of condition. Each is True when all is well.
const (
	// ConditionReady says that the spec is sound and the target and its metrics are there.
	ConditionReady = "Ready"
	// ConditionActive says that Foresail may change all that the spec asks it to.
	ConditionActive = "Active"
	// ConditionForecasting says that a model, and not only the present load, drives decisions.
	ConditionForecasting = "Forecasting"
	// ConditionReplicasSettled says that nothing keeps the count from what the load needs.
	ConditionReplicasSettled = "ReplicasSettled"
	// ConditionMemorySettled says that nothing keeps the pods from the memory that they need.
	ConditionMemorySettled = "MemorySettled"
)

// The reasons of ConditionReady.
const (
	ReasonDeciding          = "Deciding"
	ReasonInvalidSpec       = "InvalidSpec"
	ReasonTargetNotFound    = "TargetNotFound"
	ReasonTargetNotScalable = "TargetNotScalable"
	ReasonTargetUnreadable  = "TargetUnreadable"
	ReasonNoMetrics         = "NoMetrics"
	ReasonNoCapacity        = "NoCapacity"
	ReasonClockJumped       = "ClockJumped"
)

// The reasons of ConditionActive.
const (
	ReasonApplying        = "Applying"
	ReasonRecommendOnly   = "RecommendOnly"
	ReasonPaused          = "Paused"
	ReasonClusterPaused   = "ClusterPaused"
	ReasonTargetAtZero    = "TargetAtZero"
	ReasonOwnedByHPA      = "OwnedByHPA"
	ReasonOwnedByVPA      = "OwnedByVPA"
	ReasonDuplicateScaler = "DuplicateScaler"
)

// The reasons of ConditionForecasting.
const (
	ReasonModelTrusted   = "ModelTrusted"
	ReasonAwaitingModel  = "AwaitingModel"
	ReasonModelStale     = "ModelStale"
	ReasonModelUntrusted = "ModelUntrusted"
	ReasonModelUnusable  = "ModelUnusable"
)

// The reasons of ConditionReplicasSettled.
const (
	ReasonSettled     = "Settled"
	ReasonAtMaximum   = "AtMaximum"
	ReasonSiteFull    = "SiteFull"
	ReasonSaturated   = "Saturated"
	ReasonOtherWriter = "OtherWriter"
	ReasonScaleFailed = "ScaleFailed"
)
