//go:build e2e

package scaler_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/scheduler-plugin/keda/externalscaler"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

func TestScalerServesKEDA(t *testing.T) {
	s := newShop(t).deploy(1).load(25).spec("mode: Auto, replicas: {max: 30, driver: KEDA}, " + queued)
	connection, err := grpc.NewClient(kedaAddress, grpc.WithTransportCredentials(insecure.NewCredentials()))
	harness.Check(t, err)
	defer connection.Close()
	keda, ref := externalscaler.NewExternalScalerClient(connection), &externalscaler.ScaledObjectRef{Namespace: s.namespace, Name: name}
	answers := func(want int) {
		harness.Eventually(t, "KEDA's metric", func() error {
			reply, err := keda.GetMetrics(t.Context(), &externalscaler.GetMetricsRequest{ScaledObjectRef: ref})
			if err != nil {
				return err
			}
			return harness.Equal(reply.MetricValues[0].MetricValue, int64(want))
		})
	}
	answers(reactive(25, capacity))
	spec, err := keda.GetMetricSpec(t.Context(), ref)
	harness.Check(t, err)
	harness.Check(t, harness.Equal(spec.MetricSpecs[0].TargetSize, 1))
	stream, err := keda.StreamIsActive(t.Context(), ref)
	harness.Check(t, err)
	first, err := stream.Recv()
	harness.Check(t, err)
	harness.Check(t, harness.Equal(first.Result, true))
	s.stays(1).pause("true") // KEDA writes the count, not Foresail
	answers(1)

	_, err = keda.IsActive(t.Context(), &externalscaler.ScaledObjectRef{Namespace: "default", Name: name})
	harness.Check(t, harness.Equal(status.Code(err), codes.NotFound))
}

func TestScalerAsksKEDAForACertificate(t *testing.T) {
	t.Parallel()
	spareTurn.Lock()
	defer spareTurn.Unlock()
	certFile, keyFile := writeCertificate(t)
	address := harness.Address(t)
	s := scaler.Start(t, spare(), scaler.Options{Args: []string{
		"--keda-address=" + address, "--keda-cert=" + certFile, "--keda-key=" + keyFile, "--keda-ca=" + certFile,
	}})
	defer s.Kill()
	call := func(certificate, key string) error {
		secure := fixture.Must(connect.LoadTLS(certFile, certificate, key))
		connection := fixture.Must(grpc.NewClient(address, grpc.WithTransportCredentials(credentials.NewTLS(secure))))
		defer connection.Close()
		_, err := externalscaler.NewExternalScalerClient(connection).GetMetricSpec(t.Context(), &externalscaler.ScaledObjectRef{})
		return err
	}
	harness.Eventually(t, "an answer to a known caller", func() error { return call(certFile, keyFile) })
	if call("", "") == nil || call(writeCertificate(t)) == nil {
		t.Error("it answered a caller with no certificate, or with another authority's")
	}
}

// writeCertificate makes one that is its own authority, for both ends of a connection on loopback.
func writeCertificate(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	harness.Check(t, err)
	own := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		harness.Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return write("CERTIFICATE", fixture.Must(x509.CreateCertificate(rand.Reader, own, own, public, private))), write("PRIVATE KEY", fixture.Must(x509.MarshalPKCS8PrivateKey(private)))
}
