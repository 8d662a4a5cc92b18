package harness

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// What every S3 server of the harness starts with.
const (
	Bucket    = "foresail"
	AccessKey = "foresail-test"
	SecretKey = "foresail-test-secret"
)

// S3 is an S3 server without TLS. It holds the empty Bucket, open to AccessKey and SecretKey.
type S3 struct {
	*Process
	// Address is host:port.
	Address string
	Client  *minio.Client
}

// StartMinIO starts a MinIO server.
func StartMinIO(t T) *S3 {
	t.Helper()
	address := Address(t)
	return startS3(t, address, Command{
		Path: Tool(t, "minio"),
		Args: []string{"server", t.TempDir(), "--address", address, "--certs-dir", t.TempDir(), "--quiet"},
		Env: []string{
			"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey,
			"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
		},
	})
}

// StartSeaweedFS starts SeaweedFS with its S3 gateway.
func StartSeaweedFS(t T) *S3 {
	t.Helper()
	identities := WriteFile(t, "s3.json", fmt.Sprintf(`{"identities": [{"name": "test",
		"credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List"]}]}`, AccessKey, SecretKey))
	port := Port(t)
	args := []string{
		"-logtostderr", "server", "-dir=" + t.TempDir(), "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.electionTimeout=1s", "-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.preStopSeconds=0",
		"-s3", "-s3.config=" + identities, "-s3.port.iceberg=0", fmt.Sprint("-s3.port=", port),
	}
	for _, name := range []string{
		"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc",
	} {
		args = append(args, fmt.Sprintf("-%s=%d", name, Port(t)))
	}
	return startS3(t, loopback(port), Command{Path: Tool(t, "weed"), Args: args})
}

func startS3(t T, address string, c Command) *S3 {
	t.Helper()
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), MaxRetries: 1})
	Check(t, err)
	c.Ready = func() error { return takesWrites(t.Context(), client) }
	return &S3{Process: Start(t, c), Address: address, Client: client}
}

// takesWrites stores an object, since both servers answer before they can.
func takesWrites(ctx context.Context, client *minio.Client) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	exists, err := client.BucketExists(ctx, Bucket)
	if err == nil && !exists {
		err = client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{})
	}
	if err != nil {
		return err
	}
	const probe = "probe"
	if _, err := client.PutObject(ctx, Bucket, probe, strings.NewReader(probe), int64(len(probe)), minio.PutObjectOptions{}); err != nil {
		return err
	}
	return client.RemoveObject(ctx, Bucket, probe, minio.RemoveObjectOptions{})
}
