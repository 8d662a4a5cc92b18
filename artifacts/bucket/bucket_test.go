package bucket_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/test/fixture"
)

// The end-to-end tests hold real S3 servers to the same contract.
func TestDirKeepsTheContract(t *testing.T) {
	fixture.CheckBucket(t, bucket.NewDir(filepath.Join(t.TempDir(), "not", "yet", "there")))
}

func TestDirStaysWithinItsRoot(t *testing.T) {
	parent := t.TempDir()
	dir := bucket.NewDir(filepath.Join(parent, "bucket"))
	for _, key := range []string{"../outside", filepath.Join(parent, "outside"), "a/../../outside", ""} {
		if err := dir.Put(t.Context(), key, []byte("x")); err == nil {
			t.Errorf("stored %q", key)
		}
	}
	if entries := fixture.Must(os.ReadDir(parent)); len(entries) > 0 {
		t.Errorf("created %v", entries)
	}
}

func TestDirRemovesOnlyAbandonedDrafts(t *testing.T) {
	root := t.TempDir()
	drafts := filepath.Join(root, ".incoming")
	fixture.OK(os.Mkdir(drafts, 0o700))
	for name, age := range map[string]time.Duration{"killed": 2 * time.Hour, "busy": 0} {
		path, then := filepath.Join(drafts, name), time.Now().Add(-age)
		fixture.OK(errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, then, then)))
	}
	fixture.OK(bucket.NewDir(root).Put(t.Context(), "site/key", nil))
	if left := fixture.Must(os.ReadDir(drafts)); len(left) != 1 || left[0].Name() != "busy" {
		t.Errorf("left %v, want only the draft of the writer that is busy", left)
	}
}

func TestDirRefusesAnOversizedObject(t *testing.T) {
	root := t.TempDir()
	file := fixture.Must(os.Create(filepath.Join(root, "huge")))
	fixture.OK(errors.Join(file.Truncate(bucket.MaxObjectBytes+1), file.Close()))
	if _, err := bucket.NewDir(root).Get(t.Context(), "huge"); !errors.Is(err, bucket.ErrDamaged) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestS3RefusesBadEndpointsWithoutRepeatingThem(t *testing.T) {
	for _, endpoint := range []string{"127.0.0.1:9000", "ftp://127.0.0.1", "http://user:hunter2@127.0.0.1", "http://127.0.0.1/hunter2"} {
		if _, err := bucket.NewS3(bucket.S3Config{Endpoint: endpoint, Bucket: "b"}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", endpoint, err)
		}
	}
}

func TestS3DoesNotTakeARefusalForAnEmptyBucket(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer server.Close()
	s3 := fixture.Must(bucket.NewS3(bucket.S3Config{
		Endpoint: server.URL, Bucket: "foresail", Region: "local", Credentials: credentials.NewStaticV4("id", "hunter2", ""),
	}))
	_, listing := s3.List(t.Context(), "site/")
	_, reading := s3.Get(t.Context(), "site/key")
	for _, err := range []error{listing, reading, s3.Put(t.Context(), "site/key", nil), s3.Delete(t.Context(), "site/key")} {
		if err == nil || errors.Is(err, bucket.ErrNotFound) || !strings.Contains(err.Error(), "s3://foresail") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want a failure that names the bucket and no secret", err)
		}
	}
}
