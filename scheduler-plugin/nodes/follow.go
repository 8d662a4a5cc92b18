package nodes

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/scorer/placement"
)

// The titles of the boards on the bus.
const (
	ForecastBoard = "forecasts" // of placement.Forecast, by "namespace/name"
	UsageBoard    = "nodes"     // of placement.NodeUsage, by node
)

// Follow keeps the board up to date from the bus, until ctx ends.
func (b *Board) Follow(ctx context.Context, from *bus.Bus, log *slog.Logger) {
	report := func(err error) {
		if err != nil {
			log.Warn("ignored a message from NATS", "error", err)
		}
	}
	var watches sync.WaitGroup
	watches.Go(func() {
		bus.NewBoard[placement.Forecast](from, ForecastBoard).Watch(ctx, func(key string, f *placement.Forecast) {
			if f != nil {
				report(b.PutForecast(*f))
				return
			}
			namespace, name, _ := strings.Cut(key, "/")
			b.DeleteForecast(types.NamespacedName{Namespace: namespace, Name: name})
		})
	})
	watches.Go(func() {
		bus.NewBoard[placement.NodeUsage](from, UsageBoard).Watch(ctx, func(_ string, u *placement.NodeUsage) {
			if u != nil {
				report(b.PutUsage(*u))
			}
		})
	})
	watches.Wait()
}
