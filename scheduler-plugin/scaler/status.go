package scaler

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

const (
	// refreshSteps is how often figures that move with the load are written, when nothing else has changed.
	refreshSteps = 10
	// maxMessage is the most that an event's note may hold, less room for wide characters.
	maxMessage = 900
)

// unalarming are the reasons for a False condition that need nobody's attention.
var unalarming = []string{v1alpha1.ReasonRecommendOnly, v1alpha1.ReasonPaused, v1alpha1.ReasonClusterPaused, v1alpha1.ReasonAwaitingModel}

// report sets a condition: False with the problem if there is one, else True with reason and message.
func (t *turn) report(kind string, p *managed.Problem, reason, message string) {
	status := metav1.ConditionTrue
	if p != nil {
		status, reason, message = metav1.ConditionFalse, p.Reason, p.Message
	}
	meta.SetStatusCondition(&t.status.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: fmt.Sprintf("%.*s", maxMessage, message), ObservedGeneration: t.ps.Generation,
	})
}

// publishStatus writes the status if it says anything new.
func (t *turn) publishStatus(ctx context.Context) error {
	due := t.every(refreshSteps) || t.published.Comparison == nil
	if equality.Semantic.DeepEqual(essence(t.status), essence(t.published)) && (!due || equality.Semantic.DeepEqual(t.status, t.published)) {
		return nil
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	// The leader alone writes status, so the UID is all the precondition needed, and a lagging cache causes no conflict.
	patch, err := json.Marshal([]operation{{"test", "/metadata/uid", t.ps.UID}, {"add", "/status", t.status}})
	if err != nil {
		return err
	}
	object := &v1alpha1.PredictiveScaler{ObjectMeta: metav1.ObjectMeta{Namespace: t.ps.Namespace, Name: t.ps.Name}}
	if err := t.client.Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(fieldOwner)); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	t.announceConditions()
	if was, now := t.published.Replicas, t.status.Replicas; was != nil && now != nil && (was.RecentPeak != now.RecentPeak || was.Asleep != now.Asleep) {
		t.unsaved = true // a release goes by these
	}
	t.published = *t.status.DeepCopy()
	return nil
}

// essence returns the status without the figures that move with every sample.
func essence(status v1alpha1.PredictiveScalerStatus) *v1alpha1.PredictiveScalerStatus {
	s := status.DeepCopy()
	s.Comparison = nil
	if s.Replicas != nil {
		s.Replicas.Message, s.Replicas.Capacity = "", 0
	}
	if s.Memory != nil {
		for i := range s.Memory.Containers {
			s.Memory.Containers[i].Message = ""
		}
	}
	for i := range s.Conditions {
		s.Conditions[i].Message = ""
	}
	return s
}

// announceConditions makes an event of each change of reason. A new resource's unremarkable conditions get none.
func (t *turn) announceConditions() {
	for _, now := range t.status.Conditions {
		before := meta.FindStatusCondition(t.published.Conditions, now.Type)
		switch alarming := now.Status == metav1.ConditionFalse && !slices.Contains(unalarming, now.Reason); {
		case before != nil && before.Reason == now.Reason:
		case alarming:
			t.announce(corev1.EventTypeWarning, now.Reason, now.Type, now.Message)
		case before != nil:
			t.announce(corev1.EventTypeNormal, now.Reason, now.Type, now.Message)
		}
	}
}

func (t *turn) announce(severity, reason, action, message string) {
	t.acted = true
	t.log.Info(message, "reason", reason, "action", action)
	t.events.Eventf(t.ps, nil, severity, reason, action, "%s", message)
}
