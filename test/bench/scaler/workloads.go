//go:build bench

package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

const (
	namespaces     = 10
	scrapeInterval = 10 * time.Second
	historyDays    = 14
	memoryUsed     = 100 << 20
	templateHash   = "bcdfghjklm"
)

// fleet is the size of the generated cluster.
type fleet struct{ workloads, podsEach, nodes int }

func keyOf(i int) workload.Key {
	return workload.Key{Site: workload.DefaultSite, Namespace: fmt.Sprint("team-", i%namespaces), Name: fmt.Sprint("shop-", i)}
}

// podName spells the replica's number in the letters of a generated name.
func podName(i, replica int) string {
	suffix := []byte(fmt.Sprintf("%05d", replica))
	for n, digit := range suffix {
		suffix[n] = templateHash[digit-'0']
	}
	return fmt.Sprintf("%s-%s-%s", keyOf(i).Name, templateHash, suffix)
}

// cores is every workload's generated load: a daily wave with noise, which its pods always cover.
func (f fleet) cores(at time.Time) float64 {
	minute := at.Unix() / 60
	return float64(f.podsEach) * (0.3 + 0.1*math.Sin(2*math.Pi*float64(minute)/1440) + 0.015*rand.New(rand.NewPCG(uint64(minute), 1)).NormFloat64())
}

// usage stands in for cAdvisor.
func (f fleet) usage() func(io.Writer) {
	seconds, scraped := 0.0, time.Now()
	return func(w io.Writer) {
		seconds, scraped = seconds+time.Since(scraped).Seconds()*f.cores(scraped)/float64(f.podsEach), time.Now()
		for i := range f.workloads {
			for replica := range f.podsEach {
				labels := fmt.Sprintf(`{namespace=%q,pod=%q,container="app"}`, keyOf(i).Namespace, podName(i, replica))
				fmt.Fprintf(w, "container_cpu_usage_seconds_total%s %f\ncontainer_memory_working_set_bytes%[1]s %[3]d\n", labels, seconds, memoryUsed)
			}
		}
	}
}

// publishModels trains one workload, and gives every other a copy of its models.
// The scaler shares nothing between copies, so they cost it what distinct ones would.
func (f fleet) publishModels(t harness.T) (dir string) {
	dir = t.TempDir()
	store, first, samples := bucket.NewDir(dir), keyOf(0), history.Samples{}
	end, random := time.Now().Truncate(time.Minute), rand.New(rand.NewPCG(1, 2))
	for at := end.AddDate(0, 0, -historyDays); !at.After(end); at = at.Add(time.Minute) {
		memory := math.Round(memoryUsed * (1 + 0.01*random.NormFloat64()))
		for signal, v := range map[series.Signal]float64{series.Load: f.cores(at), series.CPU: f.cores(at), series.Memory: memory, series.Memory.Of("app"): memory} {
			samples[signal] = append(samples[signal], series.Sample{UnixMilli: at.UnixMilli(), Value: v})
		}
	}
	_, err := history.New(store).Write(t.Context(), first, samples)
	harness.Check(t, err)
	harness.Check(t, workload.WriteManifest(t.Context(), store, first, workload.Manifest{
		Step: workload.Duration(time.Minute), Load: series.Load, Memory: true, Model: workload.Choice{Name: "boost"},
	}))
	harness.Foresail(t, "train", "--bucket", dir)

	models := registry.New(store)
	slots, err := models.Heads(t.Context(), first.Site)
	harness.Check(t, err)
	for ref := range slots {
		live, err := models.Live(t.Context(), ref)
		harness.Check(t, err)
		payload, err := models.Load(t.Context(), live.Version)
		harness.Check(t, err)
		forEach(t, f.workloads, func(ctx context.Context, i int) (err error) {
			version := live.Version
			if version.Key = keyOf(i); ref.Pooled() {
				version.Ref = registry.PooledMemory(first.Site, keyOf(i).Namespace)
			}
			if i == 0 || ref.Pooled() && i >= namespaces {
				return nil
			}
			if version, err = models.Store(ctx, version, payload); err == nil {
				_, err = models.Promote(ctx, version)
			}
			return err
		})
	}
	return dir
}

func forEach(t harness.T, count int, do func(ctx context.Context, i int) error) {
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	harness.Check(t, group.Wait())
}

func (f fleet) create(t harness.T, c *cluster.Cluster) {
	forEach(t, namespaces, func(ctx context.Context, i int) error {
		return c.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: keyOf(i).Namespace}})
	})
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("64"), corev1.ResourceMemory: resource.MustParse("256Gi")}
	forEach(t, f.nodes, func(ctx context.Context, i int) error {
		return c.Client.Create(ctx, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", i)}, Status: corev1.NodeStatus{Capacity: size, Allocatable: size},
		})
	})
	// This is the work of the ReplicaSet controller, the scheduler and the kubelet.
	forEach(t, f.workloads*f.podsEach, func(ctx context.Context, n int) error {
		pod := f.pod(n/f.podsEach, n%f.podsEach)
		pod.Spec.NodeName = fmt.Sprint("node-", n%f.nodes)
		if err := c.Client.Create(ctx, pod); err != nil {
			return err
		}
		cluster.ReportReady(pod)
		return c.Client.Status().Update(ctx, pod)
	})
	forEach(t, f.workloads, func(ctx context.Context, i int) error {
		key := keyOf(i)
		if err := c.Client.Create(ctx, f.deployment(i)); err != nil {
			return err
		}
		return c.Client.Create(ctx, &v1alpha1.PredictiveScaler{
			ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
			Spec: v1alpha1.PredictiveScalerSpec{
				TargetRef: v1alpha1.TargetRef{Kind: "Deployment", Name: key.Name}, Mode: v1alpha1.ModeAuto,
				Replicas: &v1alpha1.ReplicasSpec{Min: new(int32(f.podsEach)), Max: int32(20 * f.podsEach)}, Memory: &v1alpha1.MemorySpec{},
			},
		})
	})
}

func (f fleet) deployment(i int) *appsv1.Deployment {
	return cluster.Deployment(keyOf(i).Namespace, keyOf(i).Name, int32(f.podsEach), cluster.Sized("app", "1", "128Mi", "256Mi"))
}

func (f fleet) pod(i, replica int) *corev1.Pod {
	of := f.deployment(i)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: of.Namespace, Name: podName(i, replica), Labels: map[string]string{"app": of.Name, appsv1.DefaultDeploymentUniqueLabelKey: templateHash},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: of.Name + "-" + templateHash, UID: "none", Controller: new(true)}},
		},
		Spec: of.Spec.Template.Spec,
	}
}
