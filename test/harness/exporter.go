package harness

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
)

// Exporter serves /metrics, for Prometheus to scrape at Address.
type Exporter struct {
	Address string

	mu      sync.Mutex
	series  map[string]func() float64
	writers []func(io.Writer)
}

// StartExporter serves no series at first.
func StartExporter(t T) *Exporter {
	t.Helper()
	e := &Exporter{Address: Address(t), series: map[string]func() float64{}}
	listener, err := net.Listen("tcp", e.Address)
	Check(t, err)
	server := &http.Server{Handler: http.HandlerFunc(e.serve)}
	go func() { _ = server.Serve(listener) }() // ends with Close
	t.Cleanup(func() { Check(t, server.Close()) })
	return e
}

// Set exports one series, such as `queue{namespace="shop"}`, at a fixed value.
func (e *Exporter) Set(series string, value float64) {
	e.Follow(series, func() float64 { return value })
}

// Follow exports one series whose value is read at each scrape.
func (e *Exporter) Follow(series string, value func() float64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.series[series] = value
}

// Remove stops exporting a series.
func (e *Exporter) Remove(series string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.series, series)
}

// Include has write add lines of Prometheus's text format to each scrape.
func (e *Exporter) Include(write func(io.Writer)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.writers = append(e.writers, write)
}

func (e *Exporter) serve(w http.ResponseWriter, _ *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var text strings.Builder
	for series, value := range e.series {
		fmt.Fprintln(&text, series, value())
	}
	for _, write := range e.writers {
		write(&text)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprint(w, text.String())
}
