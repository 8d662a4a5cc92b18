// Package webhook sizes new pods, and routes them to Foresail's scheduler. It
// never refuses a pod: whatever goes wrong, the pod is admitted as it came.
package webhook

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/guide"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
)

// Path is where the API server sends new pods.
const Path = "/pods"

// Serve has every replica of the scaler serve the webhook at address, and keep
// the named MutatingWebhookConfiguration trusting it.
func Serve(env managed.Env, guide *guide.Guide, address, configuration string) error {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("the webhook's %w", err)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return fmt.Errorf("the webhook's address %q needs a port from 1 to 65535", address)
	}
	keeper := &keeper{
		client: env.Manager.GetClient(), reader: env.Manager.GetAPIReader(), log: env.Log,
		namespace: env.Namespace, configuration: configuration, interval: min(env.Step, longestInterval),
	}
	server := webhook.NewServer(webhook.Options{
		Host: host, Port: int(port), TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.GetCertificate = keeper.certificate }},
	})
	server.Register(Path, &admission.Webhook{Handler: &handler{env.Manager.GetClient(), guide, env.Namespace, env.Log}})
	if err := env.Manager.Add(keeper); err != nil {
		return err
	}
	return env.Manager.Add(server)
}

type handler struct {
	client    client.Reader
	guide     *guide.Guide
	namespace string // Foresail's own
	log       *slog.Logger
}

// Handle implements admission.Handler.
func (h *handler) Handle(ctx context.Context, request admission.Request) (response admission.Response) {
	// The library would answer a panic with a refusal, which no failure policy overrides.
	defer func() {
		if cause := recover(); cause != nil {
			h.log.Error("admitted a pod unchanged after a panic", "namespace", request.Namespace, "error", cause)
			response = admission.Allowed("")
		}
	}()
	response, err := h.admit(ctx, request)
	if err != nil || !response.Allowed {
		h.log.Warn("admitted a pod unchanged", "namespace", request.Namespace, "error", err)
		return admission.Allowed("")
	}
	return response
}

func (h *handler) admit(ctx context.Context, request admission.Request) (admission.Response, error) {
	var pod corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return admission.Response{}, err
	}
	ps, err := h.scalerOf(ctx, request.Namespace, &pod)
	if ps == nil || ps.Paused() || kube.ClusterPaused(ctx, h.client, h.namespace) {
		return admission.Allowed(""), err
	}
	// Both sides of the patch pass through this build's types, so that fields of a newer Kubernetes are left alone.
	before, err := json.Marshal(pod)
	if err != nil {
		return admission.Response{}, err
	}
	if err := resize.NewPod(ctx, h.client, ps, &pod); err != nil {
		return admission.Response{}, err
	}
	h.guide.Route(ctx, ps, &pod)
	after, err := json.Marshal(pod)
	return admission.PatchResponseFromRaw(before, after), err
}

// scalerOf returns the PredictiveScaler of the pod's workload, or nil. Of several it prefers the one that writes memory.
func (h *handler) scalerOf(ctx context.Context, namespace string, pod *corev1.Pod) (*v1alpha1.PredictiveScaler, error) {
	var list v1alpha1.PredictiveScalerList
	if err := h.client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var found *v1alpha1.PredictiveScaler
	owner := kube.WorkloadOf(pod)
	for i := range list.Items {
		ps := &list.Items[i]
		if ps.DeletionTimestamp == nil && owns(ps, owner, pod) && (found == nil || ps.Status.Memory != nil && ps.Status.Memory.Mode.Writes()) {
			found = ps
		}
	}
	return found, nil
}

// owns goes by the owner where it can: a migration's Job may well carry the labels of the Deployment.
func owns(ps *v1alpha1.PredictiveScaler, owner string, pod *corev1.Pod) bool {
	switch ref := ps.Spec.TargetRef; {
	case ref.APIVersion == "apps/v1" && ref.Kind != "ReplicaSet":
		return owner == ref.Kind+"/"+ref.Name
	case owner == "" || ps.Status.Selector == "":
		return false
	}
	selector, err := labels.Parse(ps.Status.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels))
}
