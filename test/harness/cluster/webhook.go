package cluster

import (
	"errors"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/test/harness"
)

// RegisterWebhook applies the chart's webhook with a loopback address in place of
// its Service, and returns the flag that has foresail-scaler serve there.
func (c *Cluster) RegisterWebhook(t harness.T) (flag string) {
	t.Helper()
	address := harness.Address(t)
	c.ApplyChart(t, func(manifests string) string {
		return regexp.MustCompile(`service: \{.*path: (.*)\}`).ReplaceAllString(manifests, "url: https://"+address+"$1")
	}, "webhook.yaml")
	return "--webhook-address=" + address
}

// AwaitWebhook waits until the scaler has told the API server to trust its certificate.
func (c *Cluster) AwaitWebhook(t harness.T) {
	t.Helper()
	harness.Eventually(t, "the webhook's certificate", func() error {
		configuration, err := c.Kube.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(t.Context(), "foresail", metav1.GetOptions{})
		if err == nil && len(configuration.Webhooks[0].ClientConfig.CABundle) == 0 {
			return errors.New("caBundle is empty")
		}
		return err
	})
}
