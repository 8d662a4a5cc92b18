// Package connect is the flags and environment variables by which all of
// Foresail's programs find their site, bucket and NATS.
package connect

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/artifacts/workload"
)

// Flags holds the settings. Bind those that a program needs with AddBucket and
// AddNATS. Each flag --a-b defaults to the variable FORESAIL_A_B. Secrets come
// only from the environment or from files, as arguments are visible to other users.
type Flags struct {
	Site string

	Bucket        string
	S3Endpoint    string
	S3Region      string
	S3CA          string
	S3Credentials string

	NATSURL         string
	NATSDomain      string
	NATSCredentials string
	NATSCA          string
	NATSCert        string
	NATSKey         string
}

func (f *Flags) addSite(set *pflag.FlagSet) {
	if set.Lookup("site") == nil {
		bind(set, &f.Site, "site", workload.DefaultSite, "name of this cluster among those that share a bucket or NATS")
	}
}

// bind applies the environment after the flag is defined, so that --help shows no secret from it.
func bind(set *pflag.FlagSet, target *string, name, value, usage string) {
	variable := "FORESAIL_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	set.StringVar(target, name, value, usage+" [$"+variable+"]")
	if text := os.Getenv(variable); text != "" {
		*target = text
	}
}
