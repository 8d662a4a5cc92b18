package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// SecretName is the Secret, in Foresail's namespace, through which the scaler's replicas share a certificate.
	SecretName = "foresail-webhook"
	// trustedKey holds the certificate and the one before it, which a replica may serve for one more interval.
	trustedKey = "ca.crt"

	renewBefore     = 90 * 24 * time.Hour // of the year that a certificate lasts
	longestInterval = 10 * time.Second
)

// keeper makes and renews the webhook's certificate, and has the API server trust it.
type keeper struct {
	client                   client.Writer
	reader                   client.Reader // not the cache: the scaler may read just these two objects
	log                      *slog.Logger
	namespace, configuration string
	interval                 time.Duration

	serving atomic.Pointer[tls.Certificate]
}

// NeedLeaderElection is false, as every replica serves.
func (k *keeper) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable.
func (k *keeper) Start(ctx context.Context) error {
	var lastFailure string
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := k.keep(ctx, time.Now())
		if failure := fmt.Sprint(err); failure != lastFailure {
			if lastFailure = failure; err != nil && ctx.Err() == nil {
				k.log.Warn("new pods may not be sized: cannot keep the webhook's certificate", "error", err)
			}
		}
	}, k.interval)
	return nil
}

func (k *keeper) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if serving := k.serving.Load(); serving != nil {
		return serving, nil
	}
	return nil, errors.New("the webhook has no certificate yet")
}

// keep loses any race with another replica to a conflict, and takes the winner's certificate next time.
func (k *keeper) keep(ctx context.Context, now time.Time) error {
	var configuration admissionv1.MutatingWebhookConfiguration
	if err := k.reader.Get(ctx, client.ObjectKey{Name: k.configuration}, &configuration); err != nil {
		return err
	}
	host, err := hostOf(&configuration)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: SecretName}}
	if err := k.reader.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	if !lasts(secret, host, now) {
		if err := k.renew(ctx, secret, host); err != nil {
			return err
		}
	}
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return err
	}
	if trusted := &configuration.Webhooks[0].ClientConfig.CABundle; !bytes.Equal(*trusted, secret.Data[trustedKey]) {
		patch := client.StrategicMergeFrom(configuration.DeepCopy(), client.MergeFromWithOptimisticLock{})
		*trusted = secret.Data[trustedKey]
		err = k.client.Patch(ctx, &configuration, patch)
	}
	k.serving.Store(&pair)
	return err
}

// hostOf returns the name by which the API server calls the webhook.
func hostOf(configuration *admissionv1.MutatingWebhookConfiguration) (string, error) {
	if len(configuration.Webhooks) != 1 {
		return "", fmt.Errorf("MutatingWebhookConfiguration %s has %d webhooks, not one", configuration.Name, len(configuration.Webhooks))
	}
	to := configuration.Webhooks[0].ClientConfig
	if to.Service != nil {
		return to.Service.Name + "." + to.Service.Namespace + ".svc", nil
	}
	address, err := url.Parse(*to.URL)
	if err != nil {
		return "", err
	}
	return address.Hostname(), nil
}

// lasts reports whether the Secret holds a certificate for host that is trusted now, and will be for a while.
func lasts(secret *corev1.Secret, host string, now time.Time) bool {
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return false
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(secret.Data[trustedKey])
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: trusted, CurrentTime: now})
	return err == nil && pair.Leaf.NotAfter.Sub(now) > renewBefore
}

func (k *keeper) renew(ctx context.Context, secret *corev1.Secret, host string) error {
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{
		corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key, trustedKey: slices.Concat(chain, secret.Data[corev1.TLSCertKey]),
	}
	if secret.ResourceVersion == "" {
		return k.client.Create(ctx, secret)
	}
	return k.client.Update(ctx, secret)
}
