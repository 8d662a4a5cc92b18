//go:build bench

// Command placement measures how often each scheduler overloads a mixed edge
// cluster, and how fast the real scheduler binds pods with the plugin and without.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"text/tabwriter"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/foresail-dev/foresail/test/harness"
)

type figures struct {
	OverloadXDefault  float64 `json:"overload_x_default,omitempty"`
	OverloadXTrimaran float64 `json:"overload_x_trimaran,omitempty"`
	ThroughputShare   float64 `json:"throughput_share,omitempty"`
}

func main() {
	firstSeed := flag.Uint64("first-seed", 1, "the scenario's first seed")
	seeds := flag.Int("seeds", 5, "how many seeds to play; 0 leaves the scenario out")
	rounds := flag.Int("rounds", 4, "how many times to time each profile; 0 leaves throughput out")
	flag.IntVar(&fleetNodes, "nodes", fleetNodes, "nodes on which throughput is timed")
	flag.IntVar(&fleetPods, "pods", fleetPods, "pods with which throughput is timed")
	flag.Parse()
	klog.SetLogger(logr.Discard())
	debug.SetGCPercent(400)
	harness.Main(func(t harness.T) int {
		var f figures
		if *seeds > 0 {
			results := playAll(t, *firstSeed, *seeds)
			printOverload(t, results)
			ours := float64(max(results[spreadPlace].Overload, 1))
			f.OverloadXDefault = float64(results[stockPlace].Overload) / ours
			f.OverloadXTrimaran = float64(leastOverload(results[firstTrimaran:])) / ours
		}
		if *rounds > 0 {
			stock, ours := throughput(t, *rounds)
			fmt.Printf("Pods bound a second, %d nodes, %d pods: stock profile %.0f, Foresail %.0f\n\n", fleetNodes, fleetPods, stock, ours)
			f.ThroughputShare = ours / stock
		}
		harness.Check(t, json.NewEncoder(os.Stdout).Encode(f))
		return 0
	})
}

func leastOverload(results []result) int {
	least := results[0].Overload
	for _, r := range results {
		least = min(least, r.Overload)
	}
	return least
}

func printOverload(t harness.T, results []result) {
	fmt.Printf("Node-minutes, summed over the seeds, of %d pod arrivals:\n", results[0].Arrivals)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCHEDULER\tOVERLOADED\tBY CPU\tBY MEMORY\tIN USE\tUNPLACED POD-MINUTES")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", r.name, r.Overload, r.CPU, r.Memory, r.InUse, r.UnplacedMinutes)
	}
	harness.Check(t, table.Flush())
	fmt.Println()
}
