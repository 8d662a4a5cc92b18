package sources

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/sources/promapi"
	"github.com/foresail-dev/foresail/scorer/series"
)

var (
	noon   = time.Date(2026, 3, 12, 12, 0, 0, 0, time.UTC)
	queued = Workload{Namespace: "prod", Name: "shop", Query: "queue", Signals: []series.Signal{series.Load}}
)

func vector(value string) string {
	return `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"foresail_query":"0"},"value":[1,"` + value + `"]}]}}`
}

func open(t *testing.T, config Config) Source {
	t.Helper()
	source, err := config.Open()
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func latest(t *testing.T, source Source) Reading {
	return source.Latest(t.Context(), []Workload{queued}, noon, time.Minute)[0]
}

func writeFile(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCredentialsAreSentAndNeverRepeated(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if r.Header.Get("X-Scope-OrgID") != "edge" || r.Header.Get("Authorization") != "Bearer fresh" && user+password != "annfresh" {
			http.Error(w, r.Header.Get("Authorization")+password, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, vector("7"))
	}))
	defer server.Close()
	authority := writeFile(t, filepath.Join(t.TempDir(), "ca"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	secret := filepath.Join(t.TempDir(), "secret")
	for _, config := range []Config{{TokenFile: secret}, {Username: "ann", PasswordFile: secret}} {
		config.Prometheus, config.CAFile, config.Tenant = server.URL, authority, "edge"
		source := open(t, config)
		writeFile(t, secret, "stale\n")
		if err := latest(t, source).Err; err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "stale") {
			t.Errorf("with a wrong secret: %v", err)
		}
		writeFile(t, secret, "fresh\n")
		if r := latest(t, source); r.Value(series.Load) != 7 {
			t.Errorf("after it was rotated: %+v", r)
		}
	}
	err := latest(t, open(t, Config{Prometheus: strings.Replace(server.URL, "//", "//ann:hidden@", 1)})).Err
	if err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "hidden") {
		t.Errorf("with an unknown authority: %v", err)
	}
}

func TestWhatIsNotKnownIsMissing(t *testing.T) {
	for reply, want := range map[string]error{
		vector("NaN"): nil, vector("+Inf"): nil, vector("-1"): nil,
		`{"data":{"resultType":"vector","result":[]}}`:       nil,
		`{"warnings":["a store is down"],` + vector("3")[1:]: promapi.ErrPartial,
		`{"isPartial":true,` + vector("3")[1:]:               promapi.ErrPartial,
	} {
		r := latest(t, open(t, Config{Prometheus: serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })}))
		if series.Present(r.Value(series.Load)) || !errors.Is(r.Err, want) {
			t.Errorf("%s gave %+v", reply, r)
		}
	}
}

func TestHistoryBacksOffFromABusyServer(t *testing.T) {
	var requests atomic.Int32
	source := open(t, Config{Rate: 1000, Prometheus: serve(t, func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("start"))
		to, _ := strconv.Atoi(r.FormValue("end"))
		switch {
		case requests.Add(1) == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case to-from > 1000*60:
			w.WriteHeader(http.StatusUnprocessableEntity)
		default:
			var points []string
			for at := from; at <= to; at += 60 {
				points = append(points, fmt.Sprintf(`[%d,"%[1]d"]`, at))
			}
			fmt.Fprintf(w, `{"data":{"resultType":"matrix","result":[{"values":[%s]}]}}`, strings.Join(points, ","))
		}
	})})
	frame, err := source.History(t.Context(), queued, Span{noon.Add(-time.Second), noon.Add(72 * time.Hour), time.Minute})
	if err != nil || frame.Len() != 72*60+1 {
		t.Fatal(frame.Len(), err)
	}
	for i, v := range frame.Columns[0] {
		if v != float64(noon.Unix())+60*float64(i) {
			t.Fatalf("step %d is %v", i, v)
		}
	}
}

func TestQueriesSeeOnlyTheirNamespace(t *testing.T) {
	for query, want := range map[string]string{
		`sum(rate(a[1m])) / b{c="d"}`:       `sum(rate(a{namespace="prod"}[1m])) / b{c="d",namespace="prod"}`,
		`a{namespace=~".*"} # remark`:       `a{namespace=~".*",namespace="prod"}`,
		`max_over_time((a or b)[5m:1m])`:    `max_over_time((a{namespace="prod"} or b{namespace="prod"})[5m:1m])`,
		`a{exported_namespace="prod"}`:      `a{exported_namespace="prod"}`,
		`a{namespace="other"}`:              `may read only its own`,
		`a) or (b`:                          "not valid PromQL",
		`with (f = a) f`:                    "neither WITH",
		strings.Repeat("(", 20):             "nested deeper",
		strings.Repeat("a+", maxQueryBytes): "longer than",
	} {
		got, err := Confine(query, "prod")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %s, %v, want %s", query, got, err, want)
		}
	}
	for _, query := range []string{`SELECT mean(a) FROM b; DROP DATABASE c`, `SELECT mean(a) FROM b WHERE c = 'd' OR true`, `SELECT mean(a) FROM "x"."y"."z"`} {
		if _, err := parseSelection(query); err == nil {
			t.Errorf("%s was accepted", query)
		}
	}
}

func TestPodsAreKnownByTheFormOfTheirNames(t *testing.T) {
	pattern := regexp.MustCompile("^(?:" + Workload{Name: "shop"}.podPattern() + ")$")
	for pod, want := range map[string]bool{
		"shop-7d9f8b6c5d-x2x4z": true, "shop-0": true, "shop-x2x4z": true,
		"shop-db-0": false, "shop-cart-x2x4z": false, "shop-db-7d9f8b6c5d-x2x4z": false, "shopping-0": false,
	} {
		if pattern.MatchString(pod) != want {
			t.Errorf("%s: want %t", pod, want)
		}
	}
}

func TestTallyTotalsCPUAndTakesThePeakOfMemory(t *testing.T) {
	tally := NewTally([]Workload{{
		Namespace: "prod", Name: "shop", Pods: []string{"shop-0", "shop-1"}, Starting: []string{"shop-2"}, Signals: []series.Signal{series.Load, series.Memory},
	}})
	// shop-3 has just gone, and shop-1 does not report.
	for _, u := range []Usage{{"prod", "shop-0", "app", 1}, {"prod", "shop-0", "proxy", 2}, {"prod", "shop-2", "app", 4}, {"prod", "shop-3", "app", 8}, {"test", "shop-0", "app", 99}} {
		tally.Add(series.CPU, u)
		tally.Add(series.Memory, u)
	}
	r := tally.Readings()[0]
	if got := fmt.Sprint(r.Values, r.Partial); got != "map[cpu:11 cpu:app:9 cpu:proxy:2 load:11 memory:8 memory:app:8 memory:proxy:2] true" {
		t.Error(got)
	}
}
