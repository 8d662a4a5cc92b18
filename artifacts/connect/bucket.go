package connect

import (
	"errors"
	"fmt"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	// DefaultBucket is the directory used when no bucket is named.
	DefaultBucket = "foresail-bucket"
	// NoBucket is the value of --bucket at a site that reaches only NATS.
	NoBucket = "none"
)

// AddBucket binds --site, --bucket and the --s3 flags.
func (f *Flags) AddBucket(set *pflag.FlagSet) {
	f.addSite(set)
	bind(set, &f.Bucket, "bucket", DefaultBucket, "where history and models are kept: a directory, or s3://BUCKET[/PREFIX]")
	bind(set, &f.S3Endpoint, "s3-endpoint", "", "URL of the S3 server")
	bind(set, &f.S3Region, "s3-region", "", "S3 region; asked of the server if empty")
	bind(set, &f.S3CA, "s3-ca", "", "PEM file of the authority that signed the S3 server's certificate")
	bind(set, &f.S3Credentials, "s3-credentials", "env",
		"env (AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY), file (the AWS credentials file) or iam (the pod's or machine's role)")
}

// HasBucket reports whether there is a bucket to open.
func (f *Flags) HasBucket() bool { return f.Bucket != NoBucket }

// OpenBucket checks the settings and returns the bucket. It contacts nothing.
func (f *Flags) OpenBucket() (bucket.Bucket, error) {
	if err := workload.ValidateLabel("site", f.Site); err != nil {
		return nil, err
	}
	scheme, location, isURL := strings.Cut(f.Bucket, "://")
	switch {
	case f.Bucket == "" || !f.HasBucket():
		return nil, errors.New("a bucket is needed: give --bucket a directory or s3://BUCKET")
	case !isURL:
		return bucket.NewDir(f.Bucket), nil
	case scheme != "s3" || strings.Contains(location, "@"):
		return nil, errors.New("--bucket must be a directory or s3://BUCKET[/PREFIX]; the server goes in --s3-endpoint")
	case f.S3Endpoint == "":
		return nil, errors.New("an s3:// bucket needs --s3-endpoint, the URL of its server")
	}
	config := bucket.S3Config{Endpoint: f.S3Endpoint, Region: f.S3Region}
	config.Bucket, config.Prefix, _ = strings.Cut(location, "/")
	var err error
	if config.Credentials, err = f.s3Credentials(); err != nil {
		return nil, err
	}
	if config.TLS, err = LoadTLS(f.S3CA, "", ""); err != nil {
		return nil, fmt.Errorf("--s3-ca: %w", err)
	}
	s3, err := bucket.NewS3(config)
	if err != nil {
		return nil, err
	}
	return s3, nil
}

// s3Credentials never falls back from one kind to another: iam contacts a cloud's metadata address.
func (f *Flags) s3Credentials() (*credentials.Credentials, error) {
	switch f.S3Credentials {
	case "", "env":
		return credentials.NewEnvAWS(), nil
	case "file":
		return credentials.NewFileAWSCredentials("", ""), nil
	case "iam":
		return credentials.NewIAM(""), nil
	default:
		return nil, errors.New("--s3-credentials must be env, file or iam")
	}
}
