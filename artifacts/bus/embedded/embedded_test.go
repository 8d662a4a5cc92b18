package embedded

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// Only the options are made: nothing listens.
func TestCredentialsAreNeededBeyondLoopback(t *testing.T) {
	for config, allowed := range map[Config]bool{
		{Listen: "127.0.0.1:4222"}: true, {Listen: "localhost:4222"}: true, {Listen: "[::1]:4222"}: true,
		{Listen: ":4222", Token: "t"}: true, {Listen: ":4222", User: "u", Password: "p"}: true,
		{Listen: ":4222"}: false, {Listen: ":4222", User: "u"}: false, {Listen: ":4222", Password: "p"}: false, {Listen: "4222"}: false,
	} {
		if err := config.listenOn(new(server.Options)); (err == nil) != allowed {
			t.Errorf("%+v: %v", config, err)
		}
	}
}
