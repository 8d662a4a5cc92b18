package main

import (
	"fmt"
	"net"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/scheduler-plugin/keda"
)

type kedaFlags struct{ address, cert, key string }

func (k *kedaFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&k.address, "keda-address", "", "`host:port` at which to serve KEDA's external-scaler protocol; off if empty")
	flags.StringVar(&k.cert, "keda-cert", "", "PEM `file` of the certificate to serve it with; plain text if empty")
	flags.StringVar(&k.key, "keda-key", "", "PEM `file` of that certificate's key")
}

func (k *kedaFlags) serve(m manager.Manager) error {
	server := &keda.Server{Scalers: m.GetClient()}
	secure, err := connect.LoadTLS("", k.cert, k.key)
	if err != nil {
		return fmt.Errorf("TLS for KEDA: %w", err)
	}
	if secure != nil {
		server.Options = append(server.Options, grpc.Creds(credentials.NewTLS(secure)))
	}
	if server.Listener, err = net.Listen("tcp", k.address); err != nil {
		return fmt.Errorf("--keda-address: %w", err)
	}
	return m.Add(server)
}
