package lstm

import (
	"runtime"
	"time"
)

// pair runs the two halves of a task, on two cores if it may. A half takes about
// as long as waking a thread does, so each side polls briefly before it sleeps.
type pair struct {
	offered chan func(int) // nil with one core
	done    chan struct{}
}

const pollFor = 150 * time.Microsecond

func newPair(workers int) *pair {
	p := &pair{}
	if min(workers, runtime.GOMAXPROCS(0)) > 1 {
		p.offered, p.done = make(chan func(int), 1), make(chan struct{}, 1)
		go p.help()
	}
	return p
}

func (p *pair) help() {
	for {
		task := receive(p.offered)
		if task == nil {
			return
		}
		task(1)
		p.done <- struct{}{}
	}
}

func (p *pair) run(task func(half int)) {
	if p.offered == nil {
		task(0)
		task(1)
		return
	}
	p.offered <- task
	task(0)
	select {
	case <-p.offered: // the helper has not had a core
		task(1)
	default:
		receive(p.done)
	}
}

func (p *pair) close() {
	if p.offered != nil {
		close(p.offered)
	}
}

func receive[T any](from chan T) T {
	for start := time.Now(); len(from) == 0 && time.Since(start) < pollFor; { //nolint:revive // it spins on purpose
	}
	return <-from
}
