// Package peers times the Python libraries that a user would train with instead.
package peers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/test/shared"
)

// Figures is how one library did on one case.
type Figures struct {
	Seconds        float64   `json:"seconds"` // of the fit alone; of one epoch for a network
	RMSE           []float64 `json:"rmse"`    // on the test part, for each output
	PredictSeconds float64   `json:"predict_seconds"`
}

// Fastest runs a case of peers.py on one thread and on two, and returns the better of each time.
func Fastest(ctx context.Context, name string) (Figures, error) {
	_, file, _, _ := runtime.Caller(0)
	here, tool := filepath.Dir(file), "python-peers"
	if strings.HasPrefix(name, "statsforecast") {
		tool = "python-statsforecast"
	}
	python, err := output(ctx, filepath.Join(here, "..", "..", "fetch.sh"), tool)
	if err != nil {
		return Figures{}, err
	}
	threads := []string{"1", "2"}
	if name == "sklearn-forest" {
		threads = threads[1:] // its trees are independent, so one thread only takes two minutes to lose
	}
	runs := make([]Figures, len(threads))
	for i := range runs {
		printed, err := output(ctx, string(python), filepath.Join(here, "peers.py"), filepath.Join(shared.Root(), "traces"), name, threads[i])
		if err == nil {
			err = json.Unmarshal(printed, &runs[i])
		}
		if err != nil {
			return Figures{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	best := slices.MinFunc(runs, func(a, b Figures) int { return cmp.Compare(a.Seconds, b.Seconds) })
	for _, run := range runs {
		best.PredictSeconds = min(best.PredictSeconds, run.PredictSeconds)
	}
	return best, nil
}

func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", filepath.Base(program), err)
	}
	return bytes.TrimSpace(printed), nil
}
