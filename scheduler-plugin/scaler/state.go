package scaler

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/codec"
)

const (
	stateVersion = 1
	// saveSteps is how many steps of learning a crash may cost. A clean stop costs none.
	saveSteps = 10
)

// state is one workload's file on the scaler's volume.
type state struct {
	Saved time.Time
	// Scaler is the resource as JSON, so that one deleted while no scaler runs is still released.
	Scaler  []byte
	Learned learned
	Sizer   []byte
}

func (c *Controller) stateKey(t *tracked) string { return c.Site + "/" + string(t.ps.UID) }

// lastKnown returns the resource with the status that Foresail last gave it.
func (t *tracked) lastKnown() *v1alpha1.PredictiveScaler {
	ps := &v1alpha1.PredictiveScaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.ps.Namespace, Name: t.ps.Name, UID: t.ps.UID, Generation: t.ps.Generation},
		Spec:       t.ps.Spec, Status: t.published,
	}
	if t.ps.Paused() {
		ps.Annotations = map[string]string{v1alpha1.PausedAnnotation: "true"}
	}
	return ps
}

func (t *tracked) encode() ([]byte, error) {
	s := state{Saved: time.Now(), Learned: t.learned}
	var err error
	if s.Scaler, err = json.Marshal(t.lastKnown()); err == nil {
		s.Sizer, err = t.sizer.State()
	}
	if err != nil {
		return nil, err
	}
	return codec.MarshalVersion(stateVersion, s)
}

func (c *Controller) save(t *tracked) {
	if data, err := t.encode(); err != nil {
		t.logger(c.Log).Warn("cannot save what was learned", "error", err)
	} else {
		c.states.queue(c.stateKey(t), data)
	}
}

func (t *turn) saveIfDue() {
	if t.unsaved || t.every(saveSteps) {
		t.save(t.tracked)
		t.unsaved = false
	}
}

func (c *Controller) saveAll(ctx context.Context) {
	for _, t := range c.workloads {
		if !t.since.IsZero() {
			c.save(t)
		}
	}
	c.states.flush(ctx)
}

// restore reads every saved workload. One that cannot be read starts anew, from its status.
func (c *Controller) restore(ctx context.Context) {
	files, err := c.states.files.List(ctx, c.Site+"/")
	if err != nil {
		c.Log.Warn("cannot list the saved state", "error", err)
	}
	for _, file := range files {
		data, err := c.states.files.Get(ctx, file.Key)
		var s state
		var ps v1alpha1.PredictiveScaler
		if err == nil {
			err = codec.UnmarshalVersion(data, stateVersion, &s)
		}
		if err == nil {
			err = errors.Join(json.Unmarshal(s.Scaler, &ps), s.Learned.Recent.Validate())
		}
		if err != nil {
			c.Log.Warn("ignored a workload's saved state", "file", file.Key, "error", err)
			continue
		}
		c.track(&ps, s.Learned, s.Sizer).lastSeen = s.Saved
	}
}
