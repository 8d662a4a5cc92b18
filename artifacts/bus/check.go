package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// Check reports whether this connection may use JetStream, in both its domains. It changes nothing.
func (b *Bus) Check(ctx context.Context) error {
	for _, domain := range []jetstream.JetStream{b.local, b.home} {
		if _, err := domain.AccountInfo(ctx); err != nil {
			return fmt.Errorf("JetStream on %s: %w", b, err)
		}
	}
	return nil
}
