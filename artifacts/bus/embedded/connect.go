package embedded

import (
	"github.com/foresail-dev/foresail/artifacts/bus"
)

// Connect gives a long-lived program its bus: the server that config names,
// even while it is away, or else one that it starts in dir, with config's
// credentials and certificate. The caller ends both with stop.
func Connect(config bus.Config, dir, listen string) (b *bus.Bus, stop func(), err error) {
	if config.URL != "" {
		config.Patient = true
		if b, err = bus.Dial(config); err != nil {
			return nil, nil, err
		}
		return b, b.Close, nil
	}
	server, err := Start(Config{
		Dir: dir, Listen: listen, Token: config.Token, User: config.User, Password: config.Password, TLS: config.TLS, Log: config.Log,
	})
	if err != nil {
		return nil, nil, err
	}
	if b, err = server.Dial(config.Site); err != nil {
		server.Close()
		return nil, nil, err
	}
	return b, func() { b.Close(); server.Close() }, nil
}
