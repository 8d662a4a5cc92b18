package harness

import (
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/foresail-dev/foresail/artifacts/bucket"
)

// Open returns the server's Bucket.
func (s *S3) Open(t T) bucket.Bucket {
	t.Helper()
	b, err := bucket.NewS3(bucket.S3Config{
		Endpoint: "http://" + s.Address, Bucket: Bucket, Credentials: credentials.NewStaticV4(AccessKey, SecretKey, ""),
	})
	Check(t, err)
	return b
}

// Foresail returns a command line that uses the server's Bucket.
func (s *S3) Foresail(t T, args ...string) Command {
	t.Helper()
	return Command{Path: Binary(t, "foresail"), Args: args, Env: []string{
		"FORESAIL_BUCKET=s3://" + Bucket, "FORESAIL_S3_ENDPOINT=http://" + s.Address,
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey,
	}}
}
