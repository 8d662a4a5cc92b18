//go:build e2e

package chart_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

func readMonitoring(t *testing.T, name string) []byte {
	content, err := os.ReadFile(harness.Path("deploy/monitoring/" + name))
	harness.Check(t, err)
	return content
}

// checkDashboardAndAlerts finds each metric that they use in what the programs serve.
func (r *release) checkDashboardAndAlerts(placing *scheduler.Scheduler) {
	used := regexp.MustCompile(`foresail_\w+`).FindAll(append(readMonitoring(r.t, "dashboard.json"), readMonitoring(r.t, "alerts.yaml")...), -1)
	served, err := placing.Get("/metrics")
	harness.Check(r.t, err)
	harness.Eventually(r.t, "the metrics of the dashboard and the alerts", func() error {
		scalers, err := harness.Get("http://" + r.address("8080") + "/metrics")
		for _, name := range used {
			if !regexp.MustCompile(`\n` + string(name) + `[ {]`).MatchString(served + scalers) {
				return fmt.Errorf("nothing serves %s", name)
			}
		}
		return err
	})
}

func TestChartAlertsFire(t *testing.T) {
	harness.Run(t, harness.Tool(t, "promtool"), "test", "rules", harness.Path("deploy/monitoring/alerts_test.yaml"))
}

func TestChartDashboardQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	harness.Check(t, json.Unmarshal(readMonitoring(t, "dashboard.json"), &dashboard))
	var rules strings.Builder
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			fmt.Fprintf(&rules, "{record: panel_%d_%d, expr: %q},", i, j, target.Expr)
		}
	}
	path := harness.WriteFile(t, "rules.yaml", "groups: [{name: dashboard, rules: ["+rules.String()+"]}]")
	if said := harness.Run(t, harness.Tool(t, "promtool"), "check", "rules", path); strings.Contains(said, " 0 rules") {
		t.Error("the dashboard has no queries")
	}
}
