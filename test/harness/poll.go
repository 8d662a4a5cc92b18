package harness

import (
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// patience is long because it only matters when a test is about to fail.
	patience     = 3 * time.Minute
	pollInterval = 150 * time.Millisecond
)

// Eventually polls until check returns nil. If it never does, the test fails
// with what was awaited and check's last error, which should say what it saw.
func Eventually(t T, awaited string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s: %v", patience, awaited, err)
		}
		time.Sleep(pollInterval)
	}
}

// Consistently polls for the whole period, and fails the test as soon as check returns an error.
func Consistently(t T, claim string, period time.Duration, check func() error) {
	t.Helper()
	for end := time.Now().Add(period); ; time.Sleep(pollInterval) {
		if err := check(); err != nil {
			t.Fatalf("expected that %s: %v", claim, err)
		}
		if time.Now().After(end) {
			return
		}
	}
}

// Equal is a check that got is want.
func Equal[V comparable](got, want V) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

var httpClient = &http.Client{Timeout: 30 * time.Second}

// Get returns the body at url, or an error unless the status is 2xx.
func Get(url string) (string, error) { return GetWith(httpClient, url) }

// GetWith is Get through a client of the caller's.
func GetWith(client *http.Client, url string) (string, error) {
	return bodyOf(client.Get(url))
}

// Answers is a check that url gives a 2xx status.
func Answers(url string) func() error {
	return func() error {
		_, err := Get(url)
		return err
	}
}

func bodyOf(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		return "", fmt.Errorf("%s: %s: %.500s", response.Request.URL, response.Status, body)
	}
	return string(body), err
}
