//go:build e2e

package memory

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/webhook"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

// TestScalerMemoryWebhook disturbs what all tests share, so it runs by itself.
func TestScalerMemoryWebhook(t *testing.T) {
	s := newShop(t)
	pods := s.deploy(1, app("256Mi", "768Mi"))
	s.manage("")
	kubelet.Kill(t, &pods[0], "app")
	sized, untouched := limitFrom(920), is(256, 768)
	s.awaitAdmitted("a new pod to be sized", sized)

	job := s.admit(func(pod *corev1.Pod) { pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "Job", "migrate" })
	if !untouched(job) {
		t.Errorf("a Job's pod with the same labels got %+v", job)
	}

	for name, pause := range map[string]func(bool){
		"the pause annotation": func(on bool) {
			harness.Check(t, site.Client.Patch(t.Context(), s.scaler(), client.RawPatch(types.MergePatchType,
				fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%t"}}}`, v1alpha1.PausedAnnotation, on))))
		},
		"the cluster-wide switch": func(on bool) {
			site.Apply(t, scaler.Namespace, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s: "%t"}}`,
				kube.SwitchName, kube.SwitchKey, on))
		},
	} {
		pause(true)
		s.awaitAdmitted(name+" to stop the webhook", untouched)
		pause(false)
		s.awaitAdmitted("the end of "+name, sized)
	}

	harness.Check(t, foresail.Stop())
	if admitted := s.admit(nil); !untouched(admitted) {
		t.Errorf("with the webhook down a pod got %+v", admitted)
	}
	harness.Check(t, site.Kube.CoreV1().Secrets(scaler.Namespace).Delete(t.Context(), webhook.SecretName, metav1.DeleteOptions{}))
	foresail.Restart(t)
	s.awaitAdmitted("a new certificate to be trusted", sized)
}
