package scaler

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// mostSharedLists is when the trimmer forgets the lists that it has seen, and starts again.
const mostSharedLists = 4096

// trimmer makes objects small before they are cached. A container has five lists
// of resources, which are most of a pod's size and are alike in all its replicas.
type trimmer struct {
	mutex sync.Mutex
	lists map[string]corev1.ResourceList
}

func (t *trimmer) trim(cached any) (any, error) {
	if object, ok := cached.(metav1.Object); ok {
		object.SetManagedFields(nil)
		delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	switch object := cached.(type) {
	case *corev1.Node:
		object.Status.Images = nil
	case *corev1.Pod:
		t.trimSpec(&object.Spec)
		for i := range object.Status.ContainerStatuses {
			status := &object.Status.ContainerStatuses[i]
			status.VolumeMounts = nil
			if t.share(&status.AllocatedResources); status.Resources != nil {
				t.share(&status.Resources.Requests, &status.Resources.Limits)
			}
		}
	case *appsv1.Deployment:
		t.trimSpec(&object.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		t.trimSpec(&object.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		t.trimSpec(&object.Spec.Template.Spec)
	}
	return cached, nil
}

func (t *trimmer) trimSpec(spec *corev1.PodSpec) {
	spec.Volumes = nil
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			c := &containers[i]
			c.VolumeMounts, c.Ports, c.Lifecycle, c.SecurityContext = nil, nil, nil, nil
			c.LivenessProbe, c.ReadinessProbe, c.StartupProbe = nil, nil, nil
			t.share(&c.Resources.Requests, &c.Resources.Limits)
		}
	}
}

// share replaces each list by an equal one that is already cached.
func (t *trimmer) share(lists ...*corev1.ResourceList) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.lists == nil || len(t.lists) >= mostSharedLists {
		t.lists = map[string]corev1.ResourceList{}
	}
	for _, list := range lists {
		var key []byte
		for _, name := range slices.Sorted(maps.Keys(*list)) {
			amount := (*list)[name]
			key = fmt.Appendf(key, "%s=%s,", name, &amount)
		}
		if known, seen := t.lists[string(key)]; seen {
			*list = known
		} else {
			t.lists[string(key)] = *list
		}
	}
}
