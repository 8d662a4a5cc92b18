package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/scheduler-plugin/keda"
)

type kedaFlags struct{ address, cert, key, authority string }

func (k *kedaFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&k.address, "keda-address", "", "`host:port` at which to serve KEDA's external-scaler protocol; off if empty")
	flags.StringVar(&k.cert, "keda-cert", "", "PEM `file` of the certificate to serve it with; plain text if empty")
	flags.StringVar(&k.key, "keda-key", "", "PEM `file` of that certificate's key")
	flags.StringVar(&k.authority, "keda-ca", "", "PEM `file` of the authority whose certificate a caller must show; anyone may call if empty")
}

func (k *kedaFlags) serve(m manager.Manager) error {
	if k.authority != "" && k.cert == "" {
		return errors.New("--keda-ca needs --keda-cert and --keda-key")
	}
	server := &keda.Server{Scalers: m.GetClient()}
	secure, err := connect.LoadTLS(k.authority, k.cert, k.key)
	if err != nil {
		return fmt.Errorf("TLS for KEDA: %w", err)
	}
	if k.authority != "" {
		secure.ClientCAs, secure.ClientAuth = secure.RootCAs, tls.RequireAndVerifyClientCert
	}
	if secure != nil {
		server.Options = append(server.Options, grpc.Creds(credentials.NewTLS(secure)))
	}
	if server.Listener, err = net.Listen("tcp", k.address); err != nil {
		return fmt.Errorf("--keda-address: %w", err)
	}
	return m.Add(server)
}
