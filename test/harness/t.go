// Package harness runs real services and Foresail's own binaries on loopback,
// for end-to-end tests and benchmarks. Whatever it starts ends with the test,
// and shows its log if the test failed. Kubernetes is in package cluster.
package harness

import (
	"context"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// T is the part of testing.TB that the harness uses. Main provides one outside a test.
type T interface {
	Cleanup(func())
	Context() context.Context
	Failed() bool
	Fatalf(format string, args ...any)
	Helper()
	Logf(format string, args ...any)
	TempDir() string
}

// Main runs body, cleans up and exits with body's code. It serves benchmarks
// that are programs, and a TestMain whose tests share their services:
//
//	harness.Main(func(t harness.T) int { shared = cluster.Start(t, cluster.Options{}); return m.Run() })
func Main(body func(T) int) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &program{ctx: ctx}
	var running sync.WaitGroup
	running.Go(func() { p.code.CompareAndSwap(0, int32(body(p))) })
	running.Wait()
	cancel()
	for _, cleanup := range slices.Backward(p.cleanups) {
		running.Go(cleanup) // a goroutine of its own, for Fatalf to end
		running.Wait()
	}
	os.Exit(int(p.code.Load()))
}

type program struct {
	ctx      context.Context
	code     atomic.Int32
	mu       sync.Mutex
	cleanups []func()
}

func (p *program) Context() context.Context        { return p.ctx }
func (p *program) Failed() bool                    { return p.code.Load() != 0 }
func (p *program) Helper()                         {}
func (p *program) Logf(format string, args ...any) { log.Printf(format, args...) }

func (p *program) Cleanup(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, f)
}

func (p *program) Fatalf(format string, args ...any) {
	p.Logf(format, args...)
	p.code.Store(1)
	runtime.Goexit()
}

func (p *program) TempDir() string {
	dir, err := os.MkdirTemp("", "foresail-")
	Check(p, err)
	p.Cleanup(func() { Check(p, os.RemoveAll(dir)) })
	return dir
}

// Check ends the test if err is not nil.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
