//go:build bench

package main

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

const fleetWorkloads = 250

// Flags make these smaller for a trial.
var fleetNodes, fleetPods = 1000, 5000

var fleetRequest = placement.Resources{CPU: 0.2, Memory: 128 << 20}

// throughput returns the pods bound a second by the stock profile and by
// Foresail's. They take turns at going first, each on a cluster of its own.
func throughput(t harness.T, rounds int) (stock, ours float64) {
	nats := harness.StartNATS(t)
	postForecasts(t, nats.URL)
	spread := scheduler.Example(t, "spread")
	common, _, _ := strings.Cut(spread, "    plugins:")
	names, configs := [2]string{"stock", plugin.Name}, [2]string{common, spread}
	var seconds [2]float64
	for round := range rounds {
		for _, which := range [2]int{round % 2, 1 - round%2} {
			options := scheduler.Options{NATS: nats.URL, Config: configs[which]}
			seconds[which] += timeBinding(t, names[which], options).Seconds()
		}
	}
	bound := float64(rounds * (fleetPods - 1))
	return bound / seconds[0], bound / seconds[1]
}

// postForecasts gives every workload a generated daily wave.
func postForecasts(t harness.T, url string) {
	connection, err := bus.Dial(bus.Config{Site: workload.DefaultSite, URL: url})
	harness.Check(t, err)
	defer connection.Close()
	board := bus.NewBoard[placement.Forecast](connection, nodes.ForecastBoard)
	for i := range fleetWorkloads {
		wave := func(size float64) (b placement.Band) {
			for slot := range placement.Slots {
				mean := size * (1 + math.Sin(2*math.Pi*float64(slot+i)/placement.Slots)/2)
				b.Mean, b.Deviation = append(b.Mean, float32(mean)), append(b.Deviation, float32(mean/5))
			}
			return b
		}
		name := fleetWorkload(i)
		f := placement.Workload{Namespace: scenario.Namespace, Name: name, Selector: scenario.Label + "=" + name}.Forecast(time.Now())
		f.CPU, f.Memory = wave(fleetRequest.CPU), wave(fleetRequest.Memory)
		board.Post(f.Namespace+"/"+name, f)
	}
	harness.Check(t, board.Flush(t.Context()))
}

func fleetWorkload(i int) string { return fmt.Sprint("workload-", i) }

// timeBinding returns how long it takes from the first binding to the last, with all pods waiting from the start.
func timeBinding(t harness.T, name string, options scheduler.Options) time.Duration {
	c := cluster.Start(t, cluster.Options{NoControllers: true})
	defer c.Etcd.Kill()
	defer c.APIServer.Kill()
	populate(t, c)
	pods := c.Kube.CoreV1().Pods(scenario.Namespace)
	unbound, err := pods.List(t.Context(), metav1.ListOptions{Limit: 1})
	harness.Check(t, err)
	// The API server ends a watch that falls behind.
	bindings, err := toolswatch.NewRetryWatcherWithContext(t.Context(), unbound.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "spec.nodeName!="
			return pods.Watch(ctx, options)
		},
	})
	harness.Check(t, err)
	defer bindings.Stop()
	took := make(chan time.Duration, 1)
	go func() {
		defer close(took)
		var first time.Time
		bound := 0
		for event := range bindings.ResultChan() {
			if event.Type != watch.Added {
				continue
			}
			if bound++; bound == 1 {
				first = time.Now()
			} else if bound == fleetPods {
				took <- time.Since(first)
				return
			}
		}
	}()
	s := scheduler.Start(t, c, options)
	defer s.Kill()
	elapsed, whole := <-took
	if !whole {
		t.Fatalf("the watch of pods ended before all were bound")
	}
	usage, err := s.Usage()
	harness.Check(t, err)
	fmt.Printf("%-8s bound all in %.1f s, with %.1f s of its own CPU and %.0f MiB\n", name, elapsed.Seconds(), usage.CPU.Seconds(), usage.PeakMiB)
	if name == plugin.Name {
		s.AwaitForecasts(t, fleetWorkloads) // or it had less to do than it should
	}
	return elapsed
}

func populate(t harness.T, c *cluster.Cluster) {
	var creations errgroup.Group
	creations.SetLimit(16)
	kinds := scenario.Nodes()
	for i := range fleetNodes {
		creations.Go(func() error {
			return c.Client.Create(t.Context(), nodeObject(fmt.Sprint("node-", i), kinds[i%len(kinds)].Node))
		})
	}
	for i := range fleetWorkloads {
		set := replicaSetObject(fleetWorkload(i))
		model := podObject("", set.Name, fleetRequest)
		set.UID, set.Spec.Template = "", corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: model.Labels}, Spec: model.Spec}
		creations.Go(func() error { return c.Client.Create(t.Context(), set) })
	}
	for i := range fleetPods {
		pod := podObject(fmt.Sprint("pod-", i), fleetWorkload(i*fleetWorkloads/fleetPods), fleetRequest)
		pod.UID, pod.Spec.SchedulerName = "", scheduler.Spread
		creations.Go(func() error { return c.Client.Create(t.Context(), pod) })
	}
	harness.Check(t, creations.Wait())
}
