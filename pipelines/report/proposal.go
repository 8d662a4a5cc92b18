package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/trainer"
)

// mostReplicas is the highest replicas.max that a PredictiveScaler takes.
const mostReplicas = 100_000

// draft is a PredictiveScaler that would do what was replayed.
type draft struct {
	spec  v1alpha1.PredictiveScalerSpec
	notes []string
}

func propose(r replay.Result, o replay.Options, known v1alpha1.PredictiveScalerSpec) (convert.Proposal, error) {
	d := draft{spec: known}
	if zone := o.Training.Zone; zone != nil && zone != time.UTC {
		d.spec.TimeZone = zone.String()
	}
	if r.Replicas != nil {
		d.scale(r.Replicas, o)
	}
	if r.Memory != nil {
		d.size(r.Memory, o.Memory.Choice)
	}
	proposal, err := r.Existing.Propose(r.Namespace, r.Name, d.spec)
	proposal.Notes = append(proposal.Notes, d.notes...)
	return proposal, err
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

func (d *draft) scale(r *replay.Replicas, o replay.Options) {
	policy, most := o.Replicas.Subject(), r.Max
	if most == replay.MaxReplicas {
		most = max(r.Min, 1, 2*slices.Max(r.Run(policy).Asked))
		d.note("replicas.max is twice the most that the replay asked for. Set it to what your cluster can hold.")
	}
	most = min(most, mostReplicas)
	if d.spec.Replicas = convert.Replicas(min(r.Min, most), most); r.Min == 0 && d.spec.Load == nil {
		d.spec.Replicas = convert.Replicas(1, most)
		d.note("replicas.min 0 needs spec.load, as there is no CPU to wake on. Give that, then lower it.")
	}
	d.spec.Policy = choose(policy, ownPolicy, o.Replicas.Settings[policy])
	d.spec.Model = choose(cmp.Or(r.Model, trainer.DefaultModel), trainer.DefaultModel, o.Training.Settings)
	if r.ServiceLevel != replicas.DefaultServiceLevel {
		if d.spec.ServiceLevel = new(min(max(r.ServiceLevel, 0.5), 0.9999)); *d.spec.ServiceLevel != r.ServiceLevel {
			d.note("serviceLevel is not the %v that was replayed: it must be from 0.5 to 0.9999.", r.ServiceLevel)
		}
	}
	switch {
	case d.spec.Load == nil && r.Signal != series.CPU:
		d.note("As written, it follows the workload's total CPU, and measures a replica's capacity and start-up time. "+
			"If the replayed load is not CPU, add its query as spec.load.query, and replicaCapacity: %s.", significant(r.Capacity, 6))
	case r.CapacityNote == "":
		d.spec.ReplicaCapacity = &r.Capacity
	}
}

func (d *draft) size(m *replay.Memory, choice replay.Choice) {
	policy, least := choice.Subject(), m.Min
	if least == 0 {
		least = math.Inf(1)
		for _, limit := range m.Run(policy).Limit {
			if series.Present(limit) {
				least = min(least, limit)
			}
		}
		d.note("The min of memory is the lowest limit of the replay. Without one, no limit goes below the pod template's, and nothing is saved.")
	}
	d.spec.Memory = &v1alpha1.MemorySpec{Policy: choose(policy, ownPolicy, choice.Settings[policy])}
	bounds := &d.spec.Memory.MemoryBounds
	if m.Container != "" {
		d.spec.Memory.Containers = []v1alpha1.ContainerRule{{Name: m.Container}}
		bounds = &d.spec.Memory.Containers[0].MemoryBounds
	}
	if bounds.Min = convert.Mebibytes(least); m.Max > 0 {
		bounds.Max = convert.Mebibytes(m.Max)
	}
}

// choose leaves out the default, and the oracle, which no cluster can run.
func choose(name, byDefault string, text settings.Text) *v1alpha1.Choice {
	if name == byDefault && len(text) == 0 || name == "oracle" {
		return nil
	}
	return &v1alpha1.Choice{Name: name, Settings: text}
}
