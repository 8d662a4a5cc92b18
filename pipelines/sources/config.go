package sources

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"
)

const (
	defaultRate         = 20
	defaultTenantHeader = "X-Scope-OrgID"
)

// ErrNotConfigured means that a Config names no server.
var ErrNotConfigured = errors.New("neither --prometheus nor --influxdb is set")

// Config says where a metrics server is and how to be let in. Secrets are named
// by file, which is read anew for each request, so that they can be rotated.
type Config struct {
	Prometheus string // base URL
	Selector   string // label matchers added to every Prometheus query, such as cluster="edge"
	InfluxDB   string // base URL
	Database   string // InfluxDB database or bucket

	TokenFile              string
	Username, PasswordFile string
	CAFile                 string
	CertFile, KeyFile      string
	Tenant, TenantHeader   string

	Rate float64 // requests for history a second
}

// AddFlags binds the configuration to flags.
func (c *Config) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.Prometheus, "prometheus", c.Prometheus, "`URL` of Prometheus, or of the same API in Thanos, Mimir or VictoriaMetrics")
	flags.StringVar(&c.Selector, "prometheus-selector", c.Selector, "label `matchers` for every query, such as cluster=\"edge\"")
	flags.StringVar(&c.InfluxDB, "influxdb", c.InfluxDB, "`URL` of InfluxDB 1, 2 or 3")
	flags.StringVar(&c.Database, "influxdb-database", cmp.Or(c.Database, "telegraf"), "InfluxDB database or bucket")
	flags.StringVar(&c.TokenFile, "source-token-file", c.TokenFile, "`file` with a token for Prometheus or InfluxDB")
	flags.StringVar(&c.Username, "source-username", c.Username, "user for basic authentication")
	flags.StringVar(&c.PasswordFile, "source-password-file", c.PasswordFile, "`file` with that user's password")
	flags.StringVar(&c.CAFile, "source-ca-file", c.CAFile, "`file` with the authority that signed the source's certificate")
	flags.StringVar(&c.CertFile, "source-cert-file", c.CertFile, "`file` with a client certificate")
	flags.StringVar(&c.KeyFile, "source-key-file", c.KeyFile, "`file` with that certificate's key")
	flags.StringVar(&c.Tenant, "source-tenant", c.Tenant, "tenant, for Mimir and Thanos")
	flags.StringVar(&c.TenantHeader, "source-tenant-header", cmp.Or(c.TenantHeader, defaultTenantHeader), "header that carries the tenant")
	flags.Float64Var(&c.Rate, "source-rate", cmp.Or(c.Rate, defaultRate), "most requests for history a second")
}

// Configured reports whether a server is named.
func (c Config) Configured() bool { return c.Prometheus != "" || c.InfluxDB != "" }

// Open returns the configured source. It makes no request.
func (c Config) Open() (Source, error) {
	var source Source
	var err error
	switch {
	case c.Prometheus != "" && c.InfluxDB != "":
		err = errors.New("set either --prometheus or --influxdb, not both")
	case c.Prometheus != "":
		source, err = NewPrometheus(c)
	case c.InfluxDB != "":
		source, err = NewInfluxDB(c)
	default:
		err = ErrNotConfigured
	}
	if err != nil {
		return nil, err
	}
	return source, nil
}
