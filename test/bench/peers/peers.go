// Package peers times the Python libraries that a user would train with instead.
package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	var runs [2]Figures
	for i := range runs {
		printed, err := output(ctx, string(python), filepath.Join(here, "peers.py"), filepath.Join(shared.Root(), "traces"), name, fmt.Sprint(i+1))
		if err == nil {
			err = json.Unmarshal(printed, &runs[i])
		}
		if err != nil {
			return Figures{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	best := runs[0]
	if runs[1].Seconds < best.Seconds {
		best = runs[1]
	}
	best.PredictSeconds = min(runs[0].PredictSeconds, runs[1].PredictSeconds)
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
