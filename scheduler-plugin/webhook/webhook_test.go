package webhook

import (
	"crypto/x509"
	"log/slog"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func TestEveryPodIsAdmittedWhateverGoesWrong(t *testing.T) {
	for name, c := range map[string]struct {
		client client.Reader
		pod    string
	}{
		"no pod":           {nil, "["},
		"a failing client": {fake.NewClientBuilder().Build(), "{}"}, // it knows no PredictiveScalers
		"a panic":          {nil, "{}"},
	} {
		var request admission.Request
		request.Object.Raw = []byte(c.pod)
		h := &handler{client: c.client, log: slog.New(slog.DiscardHandler)}
		if response := h.Handle(t.Context(), request); !response.Allowed || len(response.Patches) > 0 {
			t.Errorf("%s: got %+v", name, response)
		}
	}
}

func TestReplicasShareACertificateAndStayTrustedOverItsRenewal(t *testing.T) {
	configuration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "foresail"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: "pods", ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "ops", Name: "hook"}},
		}},
	}
	c := fake.NewClientBuilder().WithObjects(configuration).Build()
	serve := func(now time.Time) *x509.Certificate {
		k := &keeper{client: c, reader: c, namespace: "ops", configuration: "foresail"}
		if err := k.keep(t.Context(), now); err != nil {
			t.Fatal(err)
		}
		return k.serving.Load().Leaf
	}
	first, second, renewed := serve(time.Now()), serve(time.Now()), serve(time.Now().AddDate(0, 10, 0))
	if !first.Equal(second) || first.Equal(renewed) {
		t.Errorf("shared: %t; renewed after ten months: %t", first.Equal(second), !first.Equal(renewed))
	}
	if err := c.Get(t.Context(), client.ObjectKeyFromObject(configuration), configuration); err != nil {
		t.Fatal(err)
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(configuration.Webhooks[0].ClientConfig.CABundle)
	for _, certificate := range []*x509.Certificate{first, renewed} {
		if _, err := certificate.Verify(x509.VerifyOptions{DNSName: "hook.ops.svc", Roots: trusted}); err != nil {
			t.Error(err)
		}
	}
}
