// Package resize gives pods the memory that package sizing wants for them: in
// place while they run, and at admission when they are new.
package resize

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scorer/memory"
)

// Memory is what the sizers of all workloads share. It is safe for concurrent use.
type Memory struct {
	client client.Client
	feed   *feed.Feed
	log    *slog.Logger
	// sizesNewPods is false without the webhook: a replaced pod would then come back as it was.
	sizesNewPods bool

	mu     sync.Mutex
	models map[string]pooledModel // by namespace
}

type pooledModel struct {
	checksum string
	model    *memory.Model
}

// New returns what sizes memory in a running scaler. webhook says whether new pods are sized too.
func New(ctx context.Context, env managed.Env, webhook bool) (*Memory, error) {
	for _, kind := range []client.Object{&corev1.LimitRange{}, &corev1.ResourceQuota{}} {
		if _, err := env.Manager.GetCache().GetInformer(ctx, kind); err != nil {
			return nil, fmt.Errorf("watching the bounds on memory: %w", err)
		}
	}
	return &Memory{client: env.Manager.GetClient(), feed: env.Models, log: env.Log, sizesNewPods: webhook, models: map[string]pooledModel{}}, nil
}

// model returns the model of the workload's namespace, or nil. One that does not load leaves the one before it in use.
func (m *Memory) model(ctx context.Context, key workload.Key) *memory.Model {
	ref := registry.PooledMemory(key.Site, key.Namespace)
	live, found := m.feed.Live(ref)
	m.mu.Lock()
	defer m.mu.Unlock()
	held := m.models[key.Namespace]
	if !found || live.SHA256 == held.checksum {
		return held.model
	}
	live, payload, err := m.feed.Load(ctx, ref)
	if err != nil {
		return held.model // the feed fetches it again
	}
	held.checksum = live.SHA256
	if model, err := memory.Decode(payload); err != nil {
		m.log.Warn("cannot use a memory model", "namespace", key.Namespace, "error", err)
	} else {
		held.model = model
	}
	m.models[key.Namespace] = held
	return held.model
}
