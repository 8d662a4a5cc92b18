package harness

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	stopGrace     = 45 * time.Second
	shownLogLines = 60
)

// Command says how to run a program.
type Command struct {
	Path string
	Args []string
	// Env is added to the test's own environment, as NAME=value.
	Env []string
	// Ready, if set, is polled after each start until it returns nil.
	Ready func() error
}

func (c Command) prepare() *exec.Cmd {
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Env = append(os.Environ(), c.Env...)
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// Output runs the command to its end. err is not nil if it exits non-zero.
func (c Command) Output() (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	cmd := c.prepare()
	cmd.Stdout, cmd.Stderr = &out, &log
	err = cmd.Run()
	return out.String(), log.String(), err
}

// Run runs a program to its end and returns its standard output. A non-zero exit fails the test.
func Run(t T, path string, args ...string) string {
	t.Helper()
	stdout, stderr, err := Command{Path: path, Args: args}.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", filepath.Base(path), strings.Join(args, " "), err, stdout, stderr)
	}
	return stdout
}

// Process is a program in the background. It can be stopped and started again.
// Changes to its Command take effect at the next start.
type Process struct {
	Command
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
	exit    error
}

// Start runs c in the background until the test ends, and waits until it is ready.
func Start(t T, c Command) *Process {
	t.Helper()
	p := &Process{Command: c, logPath: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			lines := strings.Split(p.Log(), "\n")
			t.Logf("end of the log of %s:\n%s", p.name(), strings.Join(lines[max(0, len(lines)-shownLogLines):], "\n"))
		}
	})
	p.Restart(t)
	return p
}

// Restart kills the process if it runs, starts it again on the same ports and data, and waits until it is ready.
func (p *Process) Restart(t T) {
	t.Helper()
	p.Kill()
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	Check(t, err)
	defer log.Close()
	cmd, exited := p.prepare(), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	Check(t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		p.exit = cmd.Wait()
		close(exited)
	}()
	if p.Ready == nil {
		return
	}
	Eventually(t, p.name()+" to be ready", func() error {
		if !p.Running() {
			t.Fatalf("%s ended before it was ready: %v", p.name(), p.exit)
		}
		return p.Ready()
	})
}

// Stop asks the process to end, as a kubelet would, and returns nil if it exits cleanly.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has ended already
	select {
	case <-p.exited:
		return p.exit
	case <-time.After(stopGrace):
		p.Kill()
		return errors.New(p.name() + " ignored SIGTERM")
	}
}

// Kill ends the process at once, as a crash would.
func (p *Process) Kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // fails only if it has ended already
		<-p.exited
	}
}

// Wait returns once the process has ended by itself: nil if it exited cleanly.
func (p *Process) Wait() error {
	<-p.exited
	return p.exit
}

// Running reports whether the process has not ended yet.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Pid returns the id of the latest start.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log returns all that the process has printed, over all its starts.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (p *Process) name() string { return filepath.Base(p.Path) }
