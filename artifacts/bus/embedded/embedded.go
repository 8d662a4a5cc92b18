// Package embedded runs a NATS server with JetStream inside the process.
package embedded

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/foresail-dev/foresail/artifacts/bus"
)

// Config says how to run the server.
type Config struct {
	Dir    string // where JetStream keeps its files
	Listen string // host:port, where port 0 picks a free one; empty serves this process only
	// Clients must give Token, or User and Password. One is required to listen beyond loopback.
	Token, User, Password string
	TLS                   *tls.Config
	Log                   *slog.Logger // nil logs nothing
}

// maxStoreBytes leaves the disk as the only bound. The server's own default
// follows the space that is free at its start, which may be none.
const maxStoreBytes = 1 << 40

// Server is a running server. It restarts itself when a full disk has stopped it.
type Server struct {
	config  Config
	options server.Options
	current atomic.Pointer[server.Server]
	stop    context.CancelFunc
	tending sync.WaitGroup
}

// Start returns once the server takes connections.
func Start(config Config) (*Server, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s := &Server{config: config, options: server.Options{
		JetStream: true, StoreDir: config.Dir, JetStreamMaxStore: maxStoreBytes, JetStreamMaxMemory: -1,
		NoSigs: true, DontListen: config.Listen == "",
		Authorization: config.Token, Username: config.User, Password: config.Password, TLSConfig: config.TLS,
	}}
	if config.Listen != "" {
		if err := config.listenOn(&s.options); err != nil {
			return nil, fmt.Errorf("embedded NATS cannot listen on %q: %w", config.Listen, err)
		}
	}
	if err := s.launch(); err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.tending.Go(func() { s.tend(ctx) })
	return s, nil
}

func (s *Server) launch() error {
	next, err := server.NewServer(s.options.Clone())
	if err != nil {
		return err
	}
	log := logger{s.config.Log, make(chan error, 1)}
	next.SetLogger(log, false, false)
	next.Start()
	for len(log.fatal) == 0 {
		if next.ReadyForConnections(100 * time.Millisecond) {
			if address, listens := next.Addr().(*net.TCPAddr); listens {
				s.options.Port = address.Port // a restart keeps the one that was picked
			}
			s.current.Store(next)
			return nil
		}
	}
	next.Shutdown()
	return <-log.fatal
}

func (s *Server) shutDown() {
	s.current.Load().Shutdown()
	s.current.Load().WaitForShutdown()
}

func (c Config) listenOn(options *server.Options) error {
	host, port, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return err
	}
	if options.Port, err = strconv.Atoi(port); err != nil {
		return err
	}
	if options.Host = host; options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if open := c.Token == "" && (c.User == "" || c.Password == ""); open && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return errors.New("anyone could publish models: set FORESAIL_NATS_TOKEN, or listen on 127.0.0.1")
	}
	return nil
}

// URL returns where other processes connect.
func (s *Server) URL() string { return s.current.Load().ClientURL() }

// InProcessConn implements nats.InProcessConnProvider.
func (s *Server) InProcessConn() (net.Conn, error) {
	if current := s.current.Load(); current.Running() {
		return current.InProcessConn()
	}
	return nil, server.ErrServerNotRunning
}

// Dial connects from this process, without a socket.
func (s *Server) Dial(site string) (*bus.Bus, error) {
	c := s.config
	return bus.Dial(bus.Config{Site: site, InProcess: s, Token: c.Token, User: c.User, Password: c.Password, Log: c.Log})
}

// Close stops the server, and waits until its files are closed.
func (s *Server) Close() {
	s.stop()
	s.tending.Wait()
	s.shutDown()
}

// logger passes on the server's warnings and errors, and keeps the first that is fatal.
type logger struct {
	*slog.Logger
	fatal chan error
}

func (l logger) Fatalf(format string, v ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, v...):
	default:
	}
	l.Errorf(format, v...)
}

func (l logger) Errorf(format string, v ...any) {
	l.Error("embedded NATS", "message", fmt.Sprintf(format, v...))
}
func (l logger) Warnf(format string, v ...any) {
	l.Warn("embedded NATS", "message", fmt.Sprintf(format, v...))
}
func (logger) Noticef(string, ...any) {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}
