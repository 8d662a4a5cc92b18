package report_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/pipelines/demo"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

type forms struct{ text, html, json string }

func present(t *testing.T, workloads ...ingest.Workload) (*report.Replay, forms) {
	t.Helper()
	o := replay.DefaultOptions()
	o.Training.Model, o.Compare, o.AlsoMemory = "linear", true, true
	results, err := replay.Run(t.Context(), workloads, o)
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.NewReplay(results, o, v1alpha1.PredictiveScalerSpec{})
	if err != nil {
		t.Fatal(err)
	}
	var text, html, encoded strings.Builder
	if err := errors.Join(r.WriteText(&text, true), r.WriteHTML(&html), json.NewEncoder(&encoded).Encode(r)); err != nil {
		t.Fatal(err)
	}
	return r, forms{text.String(), html.String(), encoded.String()}
}

func TestEveryFormHasTheSameVerdicts(t *testing.T) {
	r, f := present(t, demo.Generate(2, 1))
	if len(r.Verdicts) != 2 {
		t.Fatalf("verdicts: %+v", r.Verdicts)
	}
	for _, v := range r.Verdicts {
		if !strings.Contains(f.text, v.Headline) || !strings.Contains(f.html, v.Headline) || !strings.Contains(f.json, v.Headline) {
			t.Errorf("a form lacks %q", v.Headline)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	w := demo.Generate(1, 1)
	w.Name = "</script><img src=x>\x1b[2J\nkind: Secret"
	r, f := present(t, w, demo.Generate(1, 2))
	if strings.Contains(f.html, "<img") || strings.Contains(f.text, "\x1b") {
		t.Error("the name got through as markup or as an escape")
	}
	var scaler v1alpha1.PredictiveScaler
	if err := yaml.UnmarshalStrict([]byte(r.Workloads[0].Proposal.YAML), &scaler); err != nil || scaler.Name != "script-img-src-x-2j-kind-secret" {
		t.Errorf("the proposal is named %q: %v", scaler.Name, err)
	}
}

func TestAnIdleWorkloadGivesNumbers(t *testing.T) {
	w := demo.Generate(1, 1)
	for c, column := range w.Columns {
		w.Columns[c] = slices.Repeat([]float64{0}, len(column))
	}
	r, f := present(t, w)
	if strings.Contains(f.text, "NaN") || strings.Contains(f.text, "Inf") || r.Verdicts[0].Grade != report.NotBetter {
		t.Error(f.text)
	}
}
