//go:build bench

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
)

// frameworkScheduler scores with kube-scheduler's own framework, cache and plugins.
type frameworkScheduler struct {
	ctx       context.Context
	framework framework.Framework
	cache     cache.Cache
	snapshot  *cache.Snapshot
	ties      *rand.Rand

	now   time.Time
	board nodes.Board
	seen  map[string]*scenario.Node
}

// withProfile returns a maker of schedulers. r is the rule of a profile that enables one.
func withProfile(source profileSource, r rule) maker {
	return func(ctx context.Context, played *scenario.Scenario) (scenario.Scheduler, error) {
		config, err := source()
		if err != nil {
			return nil, err
		}
		withoutDevices(&config.Profiles[0])
		metrics.Register()
		s := &frameworkScheduler{
			ctx: ctx, cache: cache.New(ctx, nil, false, false), snapshot: cache.NewEmptySnapshot(), ties: newTies(), seen: map[string]*scenario.Node{},
		}
		for _, node := range scenario.Nodes() {
			s.cache.AddNode(klog.Background(), nodeObject(node.Name, node.Node))
		}
		// The stock profile spreads the pods of a ReplicaSet, so it must find them.
		objects := informers.NewSharedInformerFactory(nil, 0)
		for _, w := range played.Workloads {
			if err := objects.Apps().V1().ReplicaSets().Informer().GetStore().Add(replicaSetObject(w.Name)); err != nil {
				return nil, err
			}
		}
		registry := plugins.NewInTreeRegistry()
		registry[plugin.Name] = func(_ context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			return plugin.New(args, handle, &s.board, func() time.Time { return s.now })
		}
		registry[ruleName] = func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) {
			return rulePlugin{r, s.seen}, nil
		}
		s.framework, err = frameworkruntime.NewFramework(ctx, registry, &config.Profiles[0],
			frameworkruntime.WithInformerFactory(objects), frameworkruntime.WithSnapshotSharedLister(s.snapshot), frameworkruntime.WithParallelism(1))
		return s, err
	}
}

func (s *frameworkScheduler) Begin(now time.Time, forecasts []placement.Forecast) (err error) {
	s.now = now
	for _, f := range forecasts {
		err = errors.Join(err, s.board.PutForecast(f))
	}
	return err
}

func (s *frameworkScheduler) Place(pod *scenario.Pod, feasible []*scenario.Node) (*scenario.Node, error) {
	if err := s.cache.UpdateSnapshot(klog.Background(), s.snapshot); err != nil {
		return nil, err
	}
	infos := make([]fwk.NodeInfo, len(feasible))
	for i, node := range feasible {
		var err error
		if infos[i], err = s.snapshot.Get(node.Name); err != nil {
			return nil, err
		}
		s.seen[node.Name] = node
	}
	object, state := podObject(fmt.Sprint("pod-", pod.ID), pod.Workload.Name, pod.Workload.Request), framework.NewCycleState()
	if status := s.framework.RunPreScorePlugins(s.ctx, state, object, infos); !status.IsSuccess() {
		return nil, status.AsError()
	}
	scores, status := s.framework.RunScorePlugins(s.ctx, state, object, infos)
	if !status.IsSuccess() {
		return nil, status.AsError()
	}
	chosen := highest(feasible, s.ties, func(i int) float64 { return float64(scores[i].TotalScore) })
	object.Spec.NodeName = chosen.Name
	return chosen, s.cache.AddPod(klog.Background(), object)
}

func (s *frameworkScheduler) Remove(pod *scenario.Pod) error {
	object := podObject(fmt.Sprint("pod-", pod.ID), pod.Workload.Name, pod.Workload.Request)
	object.Spec.NodeName = pod.Node.Name
	return s.cache.RemovePod(klog.Background(), object)
}
