package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/foresail-dev/foresail/artifacts/connect"
)

const (
	maxReplyBytes  = 256 << 20
	requestTimeout = 2 * time.Minute
	// parallelQueries is how many live queries are in flight at once.
	parallelQueries = 4
)

// client posts forms to one server.
type client struct {
	product     string
	tokenScheme string
	base        *url.URL
	config      Config
	http        *http.Client
	throttle    *rate.Limiter
}

// refusal is a reply whose status is not 200.
type refusal struct {
	status int
	body   string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("%d %s", r.status, http.StatusText(r.status))
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
		// The body may echo the credentials.
		return text + ": check --source-token-file, --source-username and --source-tenant"
	}
	return fmt.Sprintf("%s: %.300s", text, strings.Join(strings.Fields(r.body), " "))
}

// refusedWith reports whether err is a reply with one of the statuses.
func refusedWith(err error, statuses ...int) bool {
	var r *refusal
	return errors.As(err, &r) && slices.Contains(statuses, r.status)
}

func newClient(product, address, tokenScheme string, config Config) (*client, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The address is not repeated, as it may hold a password.
		return nil, fmt.Errorf("the address of %s must look like http://host:port", product)
	}
	if config.Rate < 0 {
		return nil, errors.New("--source-rate must be above zero")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = parallelQueries
	if transport.TLSClientConfig, err = connect.LoadTLS(config.CAFile, config.CertFile, config.KeyFile); err != nil {
		return nil, fmt.Errorf("TLS for %s: %w", product, err)
	}
	return &client{
		product: product, tokenScheme: tokenScheme, base: base, config: config,
		throttle: rate.NewLimiter(rate.Limit(cmp.Or(config.Rate, defaultRate)), 1),
		http: &http.Client{
			Transport: transport,
			Timeout:   requestTimeout,
			// A redirect would drop the form, and could carry the tenant elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// describe says which server err is from, leaving out all of the address that could be secret.
func (c *client) describe(err error) error {
	if err == nil {
		return nil
	}
	if request := new(url.Error); errors.As(err, &request) {
		err = request.Err
	}
	return fmt.Errorf("%s at %s: %w", c.product, c.base.Host, err)
}

func (c *client) post(ctx context.Context, path string, form url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath(path).String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header["Idempotency-Key"] = nil // lets net/http try again when an idle connection was closed
	if err := c.authorize(request); err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is above the limit of %d MiB", maxReplyBytes>>20)
	case response.StatusCode != http.StatusOK:
		return nil, &refusal{response.StatusCode, string(body[:min(len(body), 1000)])}
	}
	return body, nil
}

// postPatiently is for history, which can wait: it keeps to the configured
// rate, and tries again when the server is busy.
func (c *client) postPatiently(ctx context.Context, path string, form url.Values) ([]byte, error) {
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		if err := c.throttle.Wait(ctx); err != nil {
			return nil, err
		}
		body, err := c.post(ctx, path, form)
		busy := refusedWith(err, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
		if !busy || pause > 2*time.Second {
			return body, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (c *client) authorize(request *http.Request) error {
	if c.config.Tenant != "" {
		request.Header.Set(cmp.Or(c.config.TenantHeader, defaultTenantHeader), c.config.Tenant)
	}
	token, tokenErr := readSecret(c.config.TokenFile)
	password, passwordErr := readSecret(c.config.PasswordFile)
	switch {
	case token != "":
		request.Header.Set("Authorization", c.tokenScheme+" "+token)
	case c.config.Username != "":
		request.SetBasicAuth(c.config.Username, password)
	}
	return cmp.Or(tokenErr, passwordErr)
}

func readSecret(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	secret, err := os.ReadFile(path)
	return strings.TrimSpace(string(secret)), err
}
