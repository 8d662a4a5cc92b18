package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/foresail-dev/foresail/test/shared"
	"github.com/foresail-dev/foresail/trainer/trees"
)

// The cases take a trace's rows as they stand, gaps closed up, exactly as peers.py does.

// columnsOf returns some columns of a trace, by position.
func columnsOf(path string, separator rune, positions ...int) ([][]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.TrimLeadingSpace = separator, true
	records, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	columns := make([][]float64, len(positions))
	for _, record := range records[1:] {
		for c, position := range positions {
			v, err := strconv.ParseFloat(record[position], 64)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			columns[c] = append(columns[c], v)
		}
	}
	return columns, nil
}

// traces is all that the cases read.
type traces struct {
	nasa, worldCup []float64
	machines       [][][]float64 // CPU %, memory %, network in and out
}

func readTraces() (t traces, err error) {
	root := filepath.Join(shared.Root(), "traces")
	nasa, err := columnsOf(filepath.Join(root, "nasa-http.csv"), ',', 1)
	if err != nil {
		return t, err
	}
	worldCup, err := columnsOf(filepath.Join(root, "worldcup98.csv"), ',', 1)
	if err != nil {
		return t, err
	}
	t.nasa, t.worldCup = nasa[0], worldCup[0]
	paths, _ := filepath.Glob(filepath.Join(root, "bitbrains", "*.csv")) // the pattern is valid
	for _, path := range paths[:min(10, len(paths))] {
		columns, err := columnsOf(path, ';', 4, 6, 9, 10, 5)
		if err != nil {
			return t, err
		}
		for i, provisioned := range columns[4] {
			columns[1][i] = 100 * columns[1][i] / max(provisioned, 1)
		}
		t.machines = append(t.machines, columns[:4])
	}
	return t, nil
}

func trainingPart(n int) int { return int(float64(n) * 0.7) }

// part is rows and their targets.
type part struct{ rows, targets trees.Matrix }

// data is a case's examples. A target times span is in the trace's unit.
type data struct {
	train, test part
	span        float64
}

// add appends each window of columns, to the training part if it is among the first trained.
func (d *data) add(columns [][]float64, steps, outputs, trained int) {
	for first := range len(columns[0]) - steps {
		p := &d.test
		if first < trained {
			p = &d.train
		}
		p.rows.Columns, p.targets.Columns = steps*len(columns), outputs
		for c, column := range columns {
			for _, v := range column[first : first+steps] {
				p.rows.Values = append(p.rows.Values, float32(v))
			}
			if c < outputs {
				p.targets.Values = append(p.targets.Values, float32(column[first+steps]))
			}
		}
	}
}

func windows(values []float64, steps int) *data {
	cut := trainingPart(len(values))
	low := slices.Min(values[:cut])
	d, scaled := &data{span: slices.Max(values[:cut]) - low}, make([]float64, len(values))
	for i, v := range values {
		scaled[i] = (v - low) / d.span
	}
	d.add([][]float64{scaled}, steps, 1, cut-steps)
	return d
}

func machineWindows(machines [][][]float64) *data {
	const steps = 12
	d := &data{span: 1}
	for _, columns := range machines {
		d.add(columns, steps, 2, trainingPart(len(columns[0])-steps))
	}
	return d
}

// rmse returns the test error of each output.
func (d *data) rmse(predict func(row, outputs []float32)) []float64 {
	outputs, errors := make([]float32, d.test.targets.Columns), make([]float64, d.test.targets.Columns)
	for r := range d.test.rows.Rows() {
		predict(d.test.rows.Row(r), outputs)
		for i, target := range d.test.targets.Row(r) {
			errors[i] += math.Pow(float64(outputs[i]-target), 2)
		}
	}
	for i, squares := range errors {
		errors[i] = d.span * math.Sqrt(squares/float64(d.test.rows.Rows()))
	}
	return errors
}
