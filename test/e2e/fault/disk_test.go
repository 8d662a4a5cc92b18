//go:build e2e && linux

package fault

import (
	"golang.org/x/sys/unix"

	"github.com/foresail-dev/foresail/test/harness"
)

// A limit of zero on the size of a process's files stands in for a full disk,
// which would take root to make. Files can be created and deleted, but take no bytes.

func onFullDisk(command harness.Command) harness.Command {
	command.Args = append([]string{"-c", `ulimit -S -f 0 && exec "$@"`, "sh", command.Path}, command.Args...)
	command.Path = "sh"
	return command
}

func (w *world) setDiskFull(full bool) {
	var limit unix.Rlimit
	harness.Check(w, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	if full {
		limit.Cur = 0
	}
	harness.Check(w, unix.Prlimit(w.scaler.Pid(), unix.RLIMIT_FSIZE, &limit, nil))
}

func (w *world) fillDisk() {
	w.setDiskFull(true)
	w.trainFails(onFullDisk(w.foresail("train", "--again")), "file too large")
	// A trainer with room makes the embedded NATS fail a write, which stops its stream.
	w.trainFails(w.foresail("train", "--again"), "NATS")
	w.outage(func() { w.setDiskFull(false) })
	w.recovers()

	usual := w.scaler.Command
	w.scaler.Command = onFullDisk(usual)
	w.scaler.Restart(w)
	w.scaler.Command = usual
	w.outage(func() { w.setDiskFull(false) })
}
