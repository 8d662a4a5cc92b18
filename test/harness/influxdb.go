package harness

import (
	"fmt"
	"net/url"
	"strings"
)

// InfluxDB is an InfluxDB 1 server with no authentication.
type InfluxDB struct {
	*Process
	URL string
}

// StartInfluxDB starts an InfluxDB with no databases.
func StartInfluxDB(t T) *InfluxDB {
	t.Helper()
	address := Address(t)
	// Upstream's build and Debian's spell the switch for usage reports differently.
	config := WriteFile(t, "influxdb.conf", fmt.Sprintf(`
reporting-disabled = true
reporting-enabled = false
bind-address = %q
[http]
bind-address = %q
[meta]
dir = %q
[data]
dir = %q
wal-dir = %q
[monitor]
store-enabled = false
`, Address(t), address, t.TempDir(), t.TempDir(), t.TempDir()))
	base := "http://" + address
	return &InfluxDB{URL: base, Process: Start(t, Command{
		Path:  Tool(t, "influxd"),
		Args:  []string{"run", "-config", config},
		Ready: Answers(base + "/ping"),
	})}
}

// Write creates the database if need be, and stores lines of line protocol with timestamps in seconds.
func (i *InfluxDB) Write(t T, database, lines string) {
	t.Helper()
	i.post(t, "/query", url.Values{"q": {fmt.Sprintf("CREATE DATABASE %q", database)}}, "")
	i.post(t, "/write", url.Values{"db": {database}, "precision": {"s"}}, lines)
}

func (i *InfluxDB) post(t T, path string, query url.Values, body string) {
	t.Helper()
	_, err := bodyOf(httpClient.Post(i.URL+path+"?"+query.Encode(), "text/plain", strings.NewReader(body)))
	Check(t, err)
}
