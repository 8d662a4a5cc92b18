// Command fleet times `foresail train` on a small and a large fleet, against
// real MinIO and NATS servers, beside one LightGBM fit.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/test/bench/peers"
	"github.com/foresail-dev/foresail/test/harness"
)

// figures is how one run of the trainer went.
type figures struct {
	seconds, cpuSeconds, peakMiB float64
}

func main() {
	small := flag.Int("small", 100, "workloads in the small fleet")
	large := flag.Int("large", 1000, "workloads in the large fleet")
	flag.Parse()
	harness.Main(func(t harness.T) int {
		peer, err := peers.Fastest(t.Context(), "lightgbm-boost")
		harness.Check(t, err)
		s3, nats, traces := harness.StartMinIO(t), harness.StartNATS(t), loadTraces(t)
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		fmt.Fprintln(table, "RUN\tWORKLOADS\tSECONDS\tSECONDS EACH\tTRAINER CPU-SECONDS EACH\tPEAK MIB")
		peak := 0.0
		measure := func(name, site string, workloads int, want ...retrain.Outcome) figures {
			f := train(t, s3, nats, site, workloads, want)
			n := float64(workloads)
			fmt.Fprintf(table, "%s\t%d\t%.1f\t%.3f\t%.3f\t%.0f\n", name, workloads, f.seconds, f.seconds/n, f.cpuSeconds/n, f.peakMiB)
			peak = max(peak, f.peakMiB)
			return f
		}
		traces.store(t, s3, "small", *small, 0, steps)
		few := measure("first", "small", *small, retrain.Promoted)
		measure("nothing new", "small", *small, retrain.Unchanged)
		traces.store(t, s3, "small", *small, steps, steps+60)
		measure("an hour later", "small", *small, retrain.Promoted, retrain.Kept)
		traces.store(t, s3, "large", *large, 0, steps)
		many := measure("first", "large", *large, retrain.Promoted)
		fmt.Fprintf(table, "LightGBM fit\t1\t%.1f\t%.3f\t\t\n", peer.Seconds, peer.Seconds)
		harness.Check(t, table.Flush())
		fmt.Printf(`{"workload_x":%.2f,"peak_mib":%.0f,"growth":%.2f}`+"\n", peer.Seconds*float64(*large)/many.seconds, peak, many.seconds/few.seconds)
		return 0
	})
}

// train runs the trainer with its defaults, and insists that every workload and their pool end as wanted.
func train(t harness.T, s3 *harness.S3, nats *harness.NATS, site string, workloads int, want []retrain.Outcome) figures {
	t.Logf("training %d workloads", workloads)
	command := s3.Foresail(t, "train", "--site", site, "--nats-url", nats.URL, "-o", "json")
	began := time.Now()
	trainer := harness.Start(t, command)
	var f figures
	for ; trainer.Running(); time.Sleep(20 * time.Millisecond) {
		if usage, err := trainer.Usage(); err == nil {
			f.cpuSeconds, f.peakMiB = usage.CPU.Seconds(), usage.PeakMiB
		}
	}
	f.seconds = time.Since(began).Seconds()
	harness.Check(t, trainer.Wait())
	var summary retrain.Summary
	harness.Check(t, json.NewDecoder(strings.NewReader(trainer.Log())).Decode(&summary))
	harness.Check(t, harness.Equal(summary.Count(want...), workloads+1))
	return f
}
