// Package guide is the scaler's side of placement: it measures nodes for the
// scheduler, marks the pods that a scale-in should remove, and routes new pods
// to the scheduler for as long as that lives.
package guide

import (
	"context"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
)

// Guide is safe for concurrent use, but for Observe.
type Guide struct {
	client    client.Client
	namespace string   // Foresail's own
	profiles  []string // that the scheduler serves
	log       *slog.Logger

	board  nodes.Board
	rounds chan round
	warned time.Time // of scheduler names that are no profile
}

// New returns a guide that works while the scaler leads. It routes pods only to the given profiles.
func New(env managed.Env, profiles []string) (*Guide, error) {
	g := &Guide{client: env.Manager.GetClient(), namespace: env.Namespace, profiles: profiles, log: env.Log, rounds: make(chan round, 1)}
	usage := bus.NewBoard[placement.NodeUsage](env.Bus, nodes.UsageBoard)
	s := &survey{source: env.Source, step: env.Step}
	return g, env.Manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		var running sync.WaitGroup
		running.Go(func() { usage.Run(ctx) })
		running.Go(func() { g.board.Follow(ctx, env.Bus, env.Log) })
		running.Go(func() { g.keepSurveying(ctx, s, usage) })
		running.Go(func() { g.keepRescuing(ctx) })
		running.Wait()
		return nil
	}))
}

// Observe is called once a step. It starts a survey, unless one is still waiting:
// a slow source must not hold up scaling.
func (g *Guide) Observe(at time.Time, workloads []*managed.Workload) {
	select {
	case g.rounds <- round{at, replicaSets(workloads)}:
	default:
	}
	if at.Sub(g.warned).Abs() >= placement.PublishPeriod && g.warnOfUnknownProfiles(workloads) {
		g.warned = at
	}
}

func (g *Guide) keepSurveying(ctx context.Context, s *survey, board *bus.Board[placement.NodeUsage]) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case r := <-g.rounds:
			usage, err := g.measure(ctx, s, r)
			if err != nil && !failing {
				g.log.Warn("cannot measure the nodes; the scheduler will count requests", "error", err)
			}
			failing = err != nil
			for _, u := range usage {
				board.Post(u.Node, u)
				// Directly too, so that the scaler knows its nodes while NATS is away.
				if err := g.board.PutUsage(u); err != nil {
					g.log.Warn("ignored a measurement", "error", err)
				}
			}
		}
	}
}

func (g *Guide) measure(ctx context.Context, s *survey, r round) ([]placement.NodeUsage, error) {
	var machines corev1.NodeList
	if err := g.client.List(ctx, &machines, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := g.client.List(ctx, &pods, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return s.take(ctx, r, machines.Items, pods.Items)
}

// Speed returns the mean speed of the nodes that pods run on, or 0 if that is unknown.
func (g *Guide) Speed(ctx context.Context, pods []corev1.Pod) float64 {
	view := g.board.View(time.Now())
	var speeds []float64
	for i := range pods {
		if node := kube.NodeNamed(ctx, g.client, pods[i].Spec.NodeName); node != nil {
			speeds = append(speeds, view.Speed(node))
		}
	}
	return placement.MeanSpeed(speeds)
}
