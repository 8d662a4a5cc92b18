//go:build pins

// Package pins keeps versions in go.mod that nothing else imports. Without
// them `go mod tidy` drops the pins and then cannot resolve Kubernetes.
package pins

import (
	_ "google.golang.org/genproto/googleapis/type/date"
	_ "k8s.io/cri-streaming/pkg/streaming"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
