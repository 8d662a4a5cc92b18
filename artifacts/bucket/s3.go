package bucket

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	// requestTimeout ends a request to a server that has stopped answering.
	requestTimeout = 2 * time.Minute
	headerTimeout  = 15 * time.Second
	attempts       = 4
)

// S3Config says where an S3 bucket is and how to sign in.
type S3Config struct {
	Endpoint    string // as in https://s3.example.com:9000
	Bucket      string
	Prefix      string // a folder within the bucket, or empty
	Region      string // asked of the server when empty
	Credentials *credentials.Credentials
	TLS         *tls.Config // nil trusts the system's authorities
}

// S3 is a bucket on an S3 server. The first Put creates it if it is absent.
type S3 struct {
	client         *minio.Client
	bucket, prefix string
	region         string
}

// NewS3 returns the bucket without contacting its server.
func NewS3(config S3Config) (*S3, error) {
	endpoint, err := url.Parse(config.Endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the S3 endpoint must look like https://host:port, with no path or password")
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = headerTimeout
	transport.TLSClientConfig = cmp.Or(config.TLS, transport.TLSClientConfig)
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: config.Credentials, Secure: secure, Region: config.Region, Transport: transport, MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("S3 endpoint %s: %w", endpoint.Host, err)
	}
	prefix := strings.Trim(config.Prefix, "/")
	if prefix != "" {
		prefix += "/"
	}
	return &S3{client, config.Bucket, prefix, config.Region}, nil
}

// String implements Bucket.
func (s *S3) String() string {
	return fmt.Sprintf("s3://%s at %s", strings.TrimSuffix(s.bucket+"/"+s.prefix, "/"), s.client.EndpointURL().Host)
}

func hasCode(err error, codes ...string) bool {
	return err != nil && slices.Contains(codes, minio.ToErrorResponse(err).Code)
}

func (s *S3) failure(action, key string, err error) error {
	if err == nil {
		return nil
	}
	if request := new(url.Error); errors.As(err, &request) {
		err = request.Err // its text repeats the address, with the whole query
	}
	return fmt.Errorf("%s %s in %s: %w", action, key, s, err)
}

// Get implements Bucket.
func (s *S3) Get(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	if hasCode(err, minio.NoSuchKey, minio.NoSuchBucket) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, s.failure("reading", key, err)
	}
	defer body.Close()
	data, err := readSized(body, info.Size)
	return data, s.failure("reading", key, err)
}

// Put implements Bucket.
func (s *S3) Put(ctx context.Context, key string, data []byte) error {
	if err := checkSize(int64(len(data))); err != nil {
		return s.failure("writing", key, err)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := s.put(ctx, key, data)
	if hasCode(err, minio.NoSuchBucket) {
		// Another writer may create it first, so only the second put's outcome counts.
		creating := s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{Region: s.region})
		if err = s.put(ctx, key, data); hasCode(err, minio.NoSuchBucket) && creating != nil {
			err = fmt.Errorf("the bucket does not exist and cannot be created: %w", creating)
		}
	}
	return s.failure("writing", key, err)
}

// put sends one plain request: a killed multipart upload would leave its parts
// behind, and not every server takes chunked signatures.
func (s *S3) put(ctx context.Context, key string, data []byte) error {
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+key, bytes.NewReader(data), int64(len(data)),
		minio.PutObjectOptions{DisableMultipart: true, DisableContentSha256: true, SendContentMd5: true})
	return err
}

// Delete implements Bucket.
func (s *S3) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{})
	if hasCode(err, minio.NoSuchKey, minio.NoSuchBucket) {
		return nil
	}
	return s.failure("deleting", key, err)
}

// List implements Bucket.
func (s *S3) List(ctx context.Context, folder string) ([]Object, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var objects []Object
	for item := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix + folder, Recursive: true}) {
		if hasCode(item.Err, minio.NoSuchBucket) {
			return nil, nil
		}
		if item.Err != nil {
			return nil, s.failure("listing", folder, item.Err)
		}
		if !strings.HasSuffix(item.Key, "/") {
			objects = append(objects, Object{strings.TrimPrefix(item.Key, s.prefix), item.Size, item.LastModified})
		}
	}
	sortByKey(objects)
	// The iterator ends silently when ctx does, and a partial listing must not pass for a whole one.
	return objects, s.failure("listing", folder, ctx.Err())
}
