// Package embedded runs a NATS server with JetStream inside the process.
package embedded

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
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

// Server is a running server.
type Server struct {
	server *server.Server
	config Config
}

// Start returns once the server takes connections.
func Start(config Config) (*Server, error) {
	options := &server.Options{
		JetStream: true, StoreDir: config.Dir, NoSigs: true, DontListen: config.Listen == "",
		Authorization: config.Token, Username: config.User, Password: config.Password, TLSConfig: config.TLS,
	}
	if config.Listen != "" {
		if err := config.listenOn(options); err != nil {
			return nil, fmt.Errorf("embedded NATS cannot listen on %q: %w", config.Listen, err)
		}
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	log := logger{config.Log, make(chan error, 1)}
	if config.Log == nil {
		log.Logger = slog.New(slog.DiscardHandler)
	}
	s.SetLogger(log, false, false)
	s.Start()
	for len(log.fatal) == 0 {
		if s.ReadyForConnections(100 * time.Millisecond) {
			return &Server{s, config}, nil
		}
	}
	s.Shutdown()
	return nil, fmt.Errorf("embedded NATS: %w", <-log.fatal)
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
func (s *Server) URL() string { return s.server.ClientURL() }

// Dial connects from this process, without a socket.
func (s *Server) Dial(site string) (*bus.Bus, error) {
	c := s.config
	return bus.Dial(bus.Config{Site: site, InProcess: s.server, Token: c.Token, User: c.User, Password: c.Password, Log: c.Log})
}

// Close stops the server, and waits until its files are closed.
func (s *Server) Close() {
	s.server.Shutdown()
	s.server.WaitForShutdown()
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
