package main

import (
	"crypto/tls"
	"fmt"
	"net"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/foresail-dev/foresail/scheduler-plugin/keda"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/hook"
)

func kedaPart(flags *pflag.FlagSet) func(hook.Env, *hook.Set) error {
	address := flags.String("keda-address", "", "`host:port` at which to serve KEDA's external-scaler protocol; off if empty")
	cert := flags.String("keda-cert", "", "PEM `file` of the certificate to serve it with; plain text if empty")
	key := flags.String("keda-key", "", "PEM `file` of that certificate's key")
	return func(env hook.Env, _ *hook.Set) (err error) {
		if *address == "" {
			return nil
		}
		server := &keda.Server{Scalers: env.Manager.GetClient()}
		if *cert != "" || *key != "" {
			renewed, err := certwatcher.New(*cert, *key)
			if err != nil {
				return fmt.Errorf("--keda-cert and --keda-key: %w", err)
			}
			server.Options = append(server.Options, grpc.Creds(credentials.NewTLS(&tls.Config{GetCertificate: renewed.GetCertificate})))
			if err := env.Manager.Add(renewed); err != nil {
				return err
			}
		}
		if server.Listener, err = net.Listen("tcp", *address); err != nil {
			return fmt.Errorf("--keda-address: %w", err)
		}
		return env.Manager.Add(server)
	}
}
