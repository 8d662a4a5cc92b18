package connect_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/test/fixture"
)

func parse(args ...string) (*connect.Flags, *pflag.FlagSet) {
	flags, set := new(connect.Flags), pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags.AddBucket(set)
	flags.AddNATS(set)
	fixture.OK(set.Parse(args))
	return flags, set
}

func TestAFlagBeatsTheEnvironmentWhichHelpDoesNotShow(t *testing.T) {
	t.Setenv("FORESAIL_SITE", "edge")
	t.Setenv("FORESAIL_BUCKET", "from-environment")
	t.Setenv("FORESAIL_NATS_URL", "nats://user:hunter2@127.0.0.1:1")
	flags, set := parse("--bucket", "s3://foresail/team/", "--s3-endpoint", "http://127.0.0.1:1")
	if b := fixture.Must(flags.OpenBucket()); flags.Site != "edge" || !flags.HasNATS() || b.String() != "s3://foresail/team at 127.0.0.1:1" {
		t.Errorf("got %s and %+v", b, flags)
	}
	if strings.Contains(set.FlagUsages(), "hunter2") {
		t.Error("the help shows a password")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "ca.pem")
	fixture.OK(os.WriteFile(notPEM, []byte("text"), 0o600))
	const s3 = "--bucket=s3://b --s3-endpoint=http://127.0.0.1:1 "
	for args, want := range map[string]string{
		"--site=Edge":                "site",
		"--bucket=none":              "a bucket is needed",
		"--bucket=gs://b":            "--bucket",
		"--bucket=s3://id:hunter2@b": "--bucket",
		"--bucket=s3://b":            "--s3-endpoint",
		s3 + "--s3-credentials=any":  "--s3-credentials",
		s3 + "--s3-ca=" + notPEM:     "no PEM certificate",
		"--nats-cert=" + notPEM:      "TLS for NATS",
	} {
		flags, _ := parse(strings.Fields(args)...)
		_, err := flags.OpenBucket()
		if err == nil {
			_, err = flags.BusConfig(nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
