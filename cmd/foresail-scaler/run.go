package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus/embedded"
	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/metricsserver"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler"
)

const (
	leaseName = "foresail-scaler"
	// garbagePercent is far below Go's 100: the heap is mostly models, which take little work to collect around.
	garbagePercent = 20
)

func (o *options) run(ctx context.Context) error {
	handler, err := o.logHandler()
	if err = cmp.Or(err, o.complete()); err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
	// Kubernetes' libraries say much that only their authors need, so they stop at info.
	libraries := logr.FromSlogHandler(infoAndAbove{handler})
	log.SetLogger(libraries)
	klog.SetLogger(libraries)

	config := scaler.Config{Period: o.period, MaxModelAge: o.maxModelAge}
	config.Site, config.DataDir, config.Step, config.Log = o.services.Site, o.dataDir, o.step, slog.New(handler)
	cluster, namespace, err := o.kube.load()
	if err != nil {
		return err
	}
	config.Namespace = cmp.Or(o.namespace, namespace)
	if config.Source, err = o.openSource(cluster); err != nil {
		return err
	}
	stop, err := o.startStorage(ctx, cluster, &config)
	if err != nil {
		return err
	}
	defer stop()
	if config.Manager, err = o.newManager(cluster, config.Namespace); err != nil {
		return err
	}
	if err := o.addParts(ctx, config); err != nil {
		return err
	}
	return config.Manager.Start(ctx)
}

func (o *options) openSource(cluster *rest.Config) (sources.Source, error) {
	if o.source.Configured() {
		return o.source.Open()
	}
	return metricsserver.New(cluster)
}

// startStorage starts NATS, the feed of models and the recorder. They run until
// stop, and so outlast the loop's last samples.
func (o *options) startStorage(ctx context.Context, cluster *rest.Config, config *scaler.Config) (stop func(), err error) {
	var store bucket.Bucket
	if o.services.HasBucket() {
		if store, err = o.services.OpenBucket(); err != nil {
			return nil, err
		}
	}
	nats, err := o.services.BusConfig(config.Log)
	if err == nil && o.natsTokenSecret != "" {
		nats.Token, err = sharedToken(ctx, cluster, config.Namespace, o.natsTokenSecret)
	}
	if err != nil {
		return nil, err
	}
	var disconnect func()
	if config.Bus, disconnect, err = embedded.Connect(nats, filepath.Join(o.dataDir, "nats"), o.natsListen); err != nil {
		return nil, err
	}
	config.Models, err = feed.Open(ctx, feed.Options{
		Site: config.Site, Dir: filepath.Join(o.dataDir, "models"), Bus: config.Bus, Bucket: store, Check: scaler.CheckModel, Log: config.Log,
	})
	if err == nil {
		config.Recorder, err = record.Open(ctx, record.Options{
			Site: config.Site, Dir: filepath.Join(o.dataDir, "spool"), Bus: config.Bus, Bucket: store, Every: o.recordEvery, Log: config.Log,
		})
	}
	if err != nil {
		disconnect()
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { config.Models.Run(ctx) })
	running.Go(func() { config.Recorder.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
		disconnect()
	}, nil
}

func (o *options) newManager(cluster *rest.Config, namespace string) (manager.Manager, error) {
	types, err := newScheme()
	if err != nil {
		return nil, err
	}
	m, err := manager.New(cluster, manager.Options{
		Scheme: types, Cache: scaler.CacheOptions(namespace),
		Metrics: metrics.Options{BindAddress: o.metricsAddress}, HealthProbeBindAddress: o.healthAddress, PprofBindAddress: o.profileAddress,
		LeaderElection: o.leaderElect, LeaderElectionID: leaseName, LeaderElectionNamespace: namespace, LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, err
	}
	// Neither NATS, the bucket nor the metrics count: the scaler works without them.
	return m, m.AddReadyzCheck("cache", func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
		defer cancel()
		if !m.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the cluster's objects are still being read")
		}
		return nil
	})
}

type infoAndAbove struct{ slog.Handler }

func (h infoAndAbove) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo && h.Handler.Enabled(ctx, level)
}

func (h infoAndAbove) WithAttrs(attrs []slog.Attr) slog.Handler {
	return infoAndAbove{h.Handler.WithAttrs(attrs)}
}
