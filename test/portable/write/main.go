// Command write prints a portable.Record of small models of a generated series.
// Its arguments name the models; with none it takes them all.
package main

import (
	"context"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/test/portable"
	"github.com/foresail-dev/foresail/trainer"
)

var small = map[string]settings.Text{
	"arima":    {"log": "true"},
	"bilstm":   {"units": "8", "epochs": "10", "rate": "0.01"},
	"ensemble": {"members": "arima+linear", "select": "false"},
	"forest":   {"trees": "3"},
	"lstm":     {"units": "4", "layers": "2", "activation": "tanh", "candlestick": "true", "epochs": "10", "rate": "0.01"},
	"svr":      {"window": "6"},
}

func generated() series.Frame {
	random, load, memory := rand.New(rand.NewPCG(1, 1)), make([]float64, 300), make([]float64, 300)
	for i := range load {
		load[i] = math.Round(100 + 50*math.Sin(2*math.Pi*float64(i)/24) + 5*random.NormFloat64())
		memory[i] = 1000 + load[i] + float64(random.IntN(20))
	}
	load[280] = series.Missing()
	return series.Frame{
		Grid:    series.Grid{Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), Step: time.Hour},
		Signals: []series.Signal{series.Load, series.Memory}, Columns: [][]float64{load, memory},
	}
}

func main() {
	r, names := portable.Record{History: generated()}, os.Args[1:]
	if len(names) == 0 {
		names = trainer.Models()
	}
	for _, name := range names {
		trained, err := trainer.Fit(context.Background(), r.History, trainer.Options{Model: name, Horizon: portable.Horizon, Settings: small[name]})
		if err != nil {
			log.Fatal(err)
		}
		r.Models = append(r.Models, portable.Entry{Name: name, Model: trained.Model, Forecasts: r.Forecasts(trained.Model)})
	}
	data, err := codec.Marshal(r)
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	if err != nil {
		log.Fatal(err)
	}
}
