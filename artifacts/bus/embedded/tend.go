package embedded

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	tendEvery = 3 * time.Second
	// roomBytes is how much the disk must take for a restart to be of use.
	roomBytes = 1 << 20
)

// tend restarts the server when its storage has stopped, since JetStream
// refuses all writes after one has failed. It waits for room on the disk:
// until then the boards, which are in memory, are better left running.
func (s *Server) tend(ctx context.Context) {
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if fault := faultOf(s.current.Load()); fault != "" && s.diskHasRoom() {
			s.config.Log.Warn("restarting the embedded NATS", "fault", fault)
			s.shutDown()
			if err := s.launch(); err != nil {
				s.config.Log.Error("cannot restart the embedded NATS; will keep trying", "error", err)
			}
		}
	}
}

// faultOf returns what only a restart mends, if anything.
func faultOf(s *server.Server) string {
	if !s.Running() || !s.JetStreamEnabled() {
		return "its storage is off"
	}
	// Other complaints also come while a stream is being created, or outlast a restart.
	for _, complaint := range s.Healthz(&server.HealthzOptions{Details: true}).Errors {
		if strings.Contains(complaint.Error, "write error") {
			return complaint.Error
		}
	}
	return ""
}

func (s *Server) diskHasRoom() bool {
	probe := filepath.Join(s.config.Dir, "probe")
	defer os.Remove(probe)
	return os.WriteFile(probe, make([]byte, roomBytes), 0o600) == nil
}
