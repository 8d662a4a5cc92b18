//go:build e2e && linux

package fault

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/foresail-dev/foresail/test/harness"
)

// volume is a small file system of its own, which a test can fill.
type volume struct {
	dir     string
	mounted bool
}

// newVolume gives a plain directory where mounting is not allowed.
func newVolume(t *testing.T) volume {
	v := volume{dir: t.TempDir()}
	err := unix.Mount("tmpfs", v.dir, "tmpfs", 0, "size=64m")
	if v.mounted = err == nil; v.mounted {
		t.Cleanup(func() { harness.Check(t, unix.Unmount(v.dir, unix.MNT_DETACH)) })
	} else if os.Getenv("CI") == "true" {
		t.Fatalf("cannot mount a volume to fill: %v", err)
	}
	return v
}

// fill takes every free block, and each that becomes free, until the returned function is called.
func (v volume) fill(t *testing.T) (empty func()) {
	path, block := filepath.Join(v.dir, "ballast"), make([]byte, 4096)
	ballast, err := os.Create(path)
	harness.Check(t, err)
	topUp := func() (err error) {
		for err == nil {
			_, err = ballast.Write(block)
		}
		return err
	}
	if err := topUp(); !errors.Is(err, unix.ENOSPC) {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var filling sync.WaitGroup
	filling.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			_ = topUp() // it ends when there is no room
		}
	})
	return func() {
		stop()
		filling.Wait()
		harness.Check(t, errors.Join(ballast.Close(), os.Remove(path)))
	}
}

// fillDisks has the scaler's data and the bucket on two volumes, so that each can be seen to fail by itself.
func (w *world) fillDisks(data, store volume) {
	if !data.mounted {
		w.Skip("filling a volume takes the right to mount one: run as root, or under unshare --map-root-user --mount")
	}
	emptyData := data.fill(w.T)
	// The embedded NATS fails to write the new model, which stops its stream.
	w.trainFails(w.foresail("train", "--again"), "NATS")
	emptyStore := store.fill(w.T)
	w.trainFails(w.foresail("train", "--again"), "no space left on device")
	mend := func() {
		emptyData()
		emptyStore()
	}
	w.outage(mend)
	w.recovers()

	emptyData, emptyStore = data.fill(w.T), store.fill(w.T)
	w.scaler.Restart(w)
	w.outage(mend)
}
