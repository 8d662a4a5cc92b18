package connect

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/artifacts/bus"
)

// AddNATS binds --site and the --nats flags.
func (f *Flags) AddNATS(set *pflag.FlagSet) {
	f.addSite(set)
	bind(set, &f.NATSURL, "nats-url", "", "URLs of NATS, with commas between; sign in with $FORESAIL_NATS_TOKEN, or _USER and _PASSWORD")
	bind(set, &f.NATSDomain, "nats-domain", "", "JetStream domain that holds models and history: at a leaf site, the hub's")
	bind(set, &f.NATSCredentials, "nats-credentials", "", "NATS .creds file")
	bind(set, &f.NATSCA, "nats-ca", "", "PEM file of the authority that signed the NATS server's certificate")
	bind(set, &f.NATSCert, "nats-cert", "", "PEM file of this program's certificate for NATS")
	bind(set, &f.NATSKey, "nats-key", "", "PEM file of that certificate's key")
}

// HasNATS reports whether a server is named.
func (f *Flags) HasNATS() bool { return f.NATSURL != "" }

// BusConfig returns the settings for bus.Dial. A long-lived program sets Patient on it.
func (f *Flags) BusConfig(log *slog.Logger) (bus.Config, error) {
	secure, err := LoadTLS(f.NATSCA, f.NATSCert, f.NATSKey)
	if err != nil {
		return bus.Config{}, fmt.Errorf("TLS for NATS: %w", err)
	}
	return bus.Config{
		Site: f.Site, URL: f.NATSURL, Domain: f.NATSDomain, CredentialsFile: f.NATSCredentials, TLS: secure, Log: log,
		Token: os.Getenv("FORESAIL_NATS_TOKEN"), User: os.Getenv("FORESAIL_NATS_USER"), Password: os.Getenv("FORESAIL_NATS_PASSWORD"),
	}, nil
}
