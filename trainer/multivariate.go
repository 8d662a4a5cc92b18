package trainer

import (
	"errors"
	"flag"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer/trees"
)

// resourceSignals are what a multivariate model can see beside the signal to
// forecast. The first that it has is also a forest's second output.
var resourceSignals = []series.Signal{series.Memory, series.CPU, series.NetworkIn, series.NetworkOut, series.DiskRead, series.DiskWrite}

// multivariate is the settings of a window model that can see further signals, and other workloads.
type multivariate struct {
	windows
	signals        []series.Signal
	pooled, unseen bool
}

func (m *multivariate) declare(set *flag.FlagSet) {
	m.windows.declare(set)
	listSetting(set, &m.signals, "signals", "further signals to see, where the history has them", resourceSignals...)
	set.BoolVar(&m.pooled, "pooled", m.pooled, "also train on the other workloads")
	set.BoolVar(&m.unseen, "unseen", m.unseen, "train on the other workloads alone, and take only the scales from this one")
}

func (m *multivariate) furtherSignals() []series.Signal { return m.signals }

// Signals returns what the model can use beside the signal to forecast. They
// belong in the further columns of the history, where they are recorded.
func (o Options) Signals() []series.Signal {
	f, _ := o.fitter() // Check reports what is wrong
	return furtherSignals(f)
}

func furtherSignals(f fitter) []series.Signal {
	if seeing, ok := f.(interface{ furtherSignals() []series.Signal }); ok {
		return seeing.furtherSignals()
	}
	return nil
}

func (m *multivariate) pools() bool { return m.pooled || m.unseen }

// Pooled reports whether the model is trained across workloads, and so wants Peers.
func (o Options) Pooled() bool {
	f, _ := o.fitter() // Check reports what is wrong
	return pools(f)
}

func pools(f fitter) bool {
	pooling, ok := f.(interface{ pools() bool })
	return ok && pooling.pools()
}

// pool is the examples of each workload, each in its own scale.
type pool []examples

// pool takes in the peers that have the workload's step and signals, as far as
// its own history goes: what is held out must not be learnt from a peer.
func (m *multivariate) pool(view *model.Windowing, targets []target, job job) (pool, error) {
	var signals []series.Signal
	for _, in := range view.Inputs[1:] {
		signals = append(signals, in.Signal)
	}
	frames, views := []series.Frame{job.history}, []model.Windowing{*view}
	for _, peer := range job.peers {
		if !m.pools() || peer.Step != job.history.Step || peer.Len() == 0 || peer.Signals[0].Kind() != view.Inputs[0].Signal.Kind() {
			continue
		}
		known := int(job.history.Time(job.history.Len()).Sub(peer.Start) / peer.Step)
		if peer = peer.Slice(0, min(max(known, 0), peer.Len())); peer.Target().Count() < MinSamples {
			continue
		}
		if peerView := m.windowing(peer, signals); len(peerView.Inputs) == len(view.Inputs) {
			frames, views = append(frames, peer), append(views, peerView)
		}
	}
	var all pool
	for i, frame := range frames {
		e, err := gather(&views[i], frame, targets, max(leastExamples, min(m.examples, mostValues/(view.Width()+len(targets)))/len(frames)))
		if err == nil {
			all = append(all, e)
		} else if i == 0 {
			return nil, err
		}
	}
	if !m.unseen {
		return all, nil
	}
	if len(all) == 1 {
		return nil, errors.New("unseen=true needs another workload with the same step and signals")
	}
	return all[1:], nil
}

// between returns a stretch of every workload's examples, given as shares of them.
func (p pool) between(from, to float64) (rows, targets trees.Matrix) {
	rows.Columns, targets.Columns = p[0].rows.Columns, p[0].targets.Columns
	for _, all := range p {
		e := all.slice(int(from*float64(all.count())), int(to*float64(all.count())))
		rows.Values, targets.Values = append(rows.Values, e.rows.Values...), append(targets.Values, e.targets.Values...)
	}
	return rows, targets
}
