// Package bus delivers models, forecasts and history over NATS JetStream.
//
// The bucket is the record and the bus only the delivery: whatever is missing
// on the server is created again at its next use. docs/formats.md specifies the
// streams and subjects.
package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	// retryEvery paces reconnection, and the repair of watches.
	retryEvery = time.Second
	// A model is sent from beside the server, but may be fetched over a slow link.
	sendTimeout, fetchTimeout = 20 * time.Second, time.Minute
)

// Config says which NATS to use, and how to sign in.
type Config struct {
	Site string
	URL  string // one or more, with commas between
	// Domain is the JetStream domain that holds models and history: at a leaf
	// site, the hub's. Boards always stay in the domain of the server at URL.
	Domain          string
	CredentialsFile string
	User, Password  string
	Token           string
	TLS             *tls.Config
	// InProcess, if set, is an embedded server that is used in place of URL.
	InProcess nats.InProcessConnProvider
	// Patient makes Dial succeed while the server is away, and keep trying.
	Patient bool
	Log     *slog.Logger // nil logs nothing
}

// Bus is one site's connection. It reconnects without end, and is safe for concurrent use.
type Bus struct {
	site, where string
	conn        *nats.Conn
	local, home jetstream.JetStream
	log         *slog.Logger

	pointers lazy[jetstream.KeyValue]
	payloads lazy[jetstream.ObjectStore]
	history  lazy[jetstream.Stream]
}

// Dial connects to NATS.
func Dial(config Config) (*Bus, error) {
	if err := workload.ValidateLabel("site", config.Site); err != nil {
		return nil, err
	}
	b := &Bus{site: config.Site, where: "embedded NATS", log: config.Log}
	if b.log == nil {
		b.log = slog.New(slog.DiscardHandler)
	}
	var err error
	if config.InProcess == nil {
		if b.where, err = describe(config.URL); err != nil {
			return nil, err
		}
	}
	if b.conn, err = nats.Connect(config.URL, b.options(config)...); err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", b, err)
	}
	b.local, err = jetstream.New(b.conn)
	if b.home = b.local; err == nil && config.Domain != "" {
		b.home, err = jetstream.NewWithDomain(b.conn, config.Domain)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	b.pointers.open, b.payloads.open, b.history.open = b.openPointers, b.openPayloads, b.openHistory
	return b, nil
}

// describe names the servers without the passwords that their URLs may hold.
func describe(urls string) (string, error) {
	var hosts []string
	for text := range strings.SplitSeq(urls, ",") {
		parsed, err := url.Parse(strings.TrimSpace(text))
		if err != nil || parsed.Host == "" {
			return "", errors.New("a NATS URL must look like nats://host:4222")
		}
		hosts = append(hosts, parsed.Host)
	}
	return "NATS at " + strings.Join(hosts, ", "), nil
}

func (b *Bus) options(config Config) []nats.Option {
	options := []nats.Option{
		nats.Name("foresail"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(retryEvery),
		nats.RetryOnFailedConnect(config.Patient),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // fail at once while away: callers keep what is unsent
		nats.PingInterval(10 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.log.Warn("lost NATS", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { b.log.Info("connected to NATS") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.log.Warn("NATS reports a fault", "error", err) }),
		nats.UserInfo(config.User, config.Password),
		nats.Token(config.Token),
	}
	if config.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(config.CredentialsFile))
	}
	if config.TLS != nil {
		options = append(options, nats.Secure(config.TLS))
	}
	if config.InProcess != nil {
		options = append(options, nats.InProcessServer(config.InProcess))
	}
	return options
}

// String says where the server is, without any secret.
func (b *Bus) String() string { return b.where }

// Connected reports whether the server is reachable now.
func (b *Bus) Connected() bool { return b.conn.IsConnected() }

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// Reachable returns why nothing can be sent now, if that is so.
func (b *Bus) Reachable() error {
	if b.Connected() {
		return nil
	}
	if cause := b.conn.LastError(); cause != nil {
		return fmt.Errorf("%s is not connected: %w", b, cause)
	}
	return fmt.Errorf("%s is not connected", b)
}

// storeName returns the name of one of the site's stores. No site has an underscore.
func (b *Bus) storeName(what string) string { return b.site + "_foresail_v1_" + what }

// Dots separate a subject's tokens, and keys allow no colon. No name has an underscore or an equals sign.
var (
	toTokens   = strings.NewReplacer("/", ".", ".", "_", ":", "=")
	fromTokens = strings.NewReplacer(".", "/", "_", ".", "=", ":")
)

// key turns a slash-separated name into a key that starts with the site.
func (b *Bus) key(name string) string { return b.site + "." + toTokens.Replace(name) }

func (b *Bus) name(key string) string { return fromTokens.Replace(strings.TrimPrefix(key, b.site+".")) }

// lazy is a store on the server that is opened, or created, when first needed.
type lazy[T comparable] struct {
	open  func(context.Context) (T, error)
	mutex sync.Mutex
	store T
}

// use calls action with the store. After a failure the next use opens it
// afresh, since the server may have been wiped.
func (l *lazy[T]) use(ctx context.Context, action func(T) error) error {
	var closed T
	l.mutex.Lock()
	store := l.store
	l.mutex.Unlock()
	var err error
	if store == closed {
		store, err = l.open(ctx)
	}
	if err == nil {
		err = action(store)
	}
	if err != nil {
		store = closed
	}
	l.mutex.Lock()
	l.store = store
	l.mutex.Unlock()
	return err
}

// openKeyValue leaves an existing store's settings alone, so an operator can create it with replicas.
func openKeyValue(ctx context.Context, js jetstream.JetStream, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	kv, err := js.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return js.CreateKeyValue(ctx, config)
	}
	return kv, err
}

// Check reports whether this connection may use JetStream, in both its domains. It changes nothing.
func (b *Bus) Check(ctx context.Context) error {
	for _, domain := range []jetstream.JetStream{b.local, b.home} {
		if _, err := domain.AccountInfo(ctx); err != nil {
			return fmt.Errorf("JetStream on %s: %w", b, err)
		}
	}
	return nil
}
