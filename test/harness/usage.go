package harness

import (
	"errors"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process has taken since its latest start.
type Usage struct {
	CPU     time.Duration
	PeakMiB float64 // resident
}

// Usage asks Linux about the running process. The figures that come with its
// exit will not do: their peak includes the memory of its parent.
func (p *Process) Usage() (Usage, error) {
	proc, err := procfs.NewProc(p.Pid())
	if err != nil {
		return Usage{}, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return Usage{}, err
	}
	status, err := proc.NewStatus()
	if err == nil && status.VmHWM == 0 {
		err = errors.New(p.name() + " has ended")
	}
	return Usage{time.Duration(stat.CPUTime() * float64(time.Second)), float64(status.VmHWM) / (1 << 20)}, err
}
