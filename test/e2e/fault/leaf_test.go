//go:build e2e && linux

package fault

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

const hubDomain = "hub"

// leaf is a NATS leaf node whose link to its hub can be cut.
type leaf struct {
	hubURL, leafURL string
	link, hubSide   string // host:port at each end of the link
	cut             context.CancelFunc
}

func startLeaf(t *testing.T) *leaf {
	port := harness.Port(t)
	l := &leaf{link: harness.Address(t), hubSide: fmt.Sprint("127.0.0.1:", port)}
	// The hub advertises the link, or the leaf would find its way round a cut.
	l.hubURL = startNode(t, hubDomain, server.LeafNodeOpts{Host: "127.0.0.1", Port: port, Advertise: l.link})
	l.restore(t)
	t.Cleanup(func() { l.cut() })
	l.leafURL = startNode(t, "edge", server.LeafNodeOpts{
		Remotes: []*server.RemoteLeafOpts{{URLs: []*url.URL{{Scheme: "nats", Host: l.link}}}},
	})
	return l
}

func startNode(t *testing.T, domain string, leaves server.LeafNodeOpts) (clientURL string) {
	s := fixture.Must(server.NewServer(&server.Options{
		ServerName: domain, Host: "127.0.0.1", Port: harness.Port(t), NoSigs: true,
		JetStream: true, JetStreamDomain: domain, StoreDir: t.TempDir(), LeafNode: leaves,
	}))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatalf("NATS of the %s did not start", domain)
	}
	return s.ClientURL()
}

// restore carries connections over the link until cut.
func (l *leaf) restore(t harness.T) {
	listener, err := net.Listen("tcp", l.link)
	harness.Check(t, err)
	var up context.Context
	up, l.cut = context.WithCancel(context.Background())
	context.AfterFunc(up, func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go carry(up, near, l.hubSide)
		}
	}()
}

func carry(up context.Context, near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	context.AfterFunc(up, func() { _ = far.Close() })
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(near, far)
}
