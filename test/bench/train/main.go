// Command train times Foresail's training beside the Python libraries', on the
// same data and settings. Its arguments, if any, are the keys of the cases to run.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/foresail-dev/foresail/scorer/kernels"
	"github.com/foresail-dev/foresail/test/bench/peers"
)

const (
	predictTarget = 10
	// worstRMSEShare is how much of the peer's test error is still its accuracy.
	worstRMSEShare = 1.02
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, keys []string) error {
	t, err := readTraces()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "KEY\tPEER\tITS SECONDS\tOURS (%s)\tRATIO\tTARGET\tITS RMSE\tOURS\tMET\n", kernels.Instructions())
	figures := map[string]float64{}
	for _, c := range contests {
		if len(keys) > 0 && !slices.Contains(keys, c.key) {
			continue
		}
		log.Printf("timing %s", c.peer)
		theirs, err := peers.Fastest(ctx, c.peer)
		if err != nil {
			return err
		}
		runtime.GC()
		ours, err := c.ours(ctx, t)
		if err != nil {
			return err
		}
		share := 0.0
		for i, rmse := range ours.RMSE {
			share = max(share, rmse/theirs.RMSE[i])
		}
		figures["worst_rmse_share"] = max(figures["worst_rmse_share"], math.Round(share*1e4)/1e4)
		row := func(key string, their, our, target float64) {
			figures[key] = math.Round(100*their/our) / 100
			fmt.Fprintf(table, "%s\t%s\t%.3g\t%.3g\t%.2f\t%g\t%.3f\t%.3f\t%t\n", key, c.peer, their, our, their/our, target,
				theirs.RMSE, ours.RMSE, their/our >= target && share <= worstRMSEShare)
		}
		row(c.key, theirs.Seconds, ours.Seconds, c.target)
		if c.key == "bilstm_x" {
			row("predict_x", theirs.PredictSeconds, ours.PredictSeconds, predictTarget)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(figures)
}
