package files

import (
	"cmp"
	"maps"
	"slices"

	"github.com/foresail-dev/foresail/pipelines/sources/promapi"
	"github.com/foresail-dev/foresail/scorer/series"
)

func decodePrometheus(text []byte) (*File, error) {
	results, err := promapi.Decode(text)
	if err != nil {
		return nil, err
	}
	if len(results) > MaxSeries {
		return nil, errTooManySeries
	}
	file := &File{Format: "Prometheus JSON"}
	for _, result := range results {
		s := Series{
			Name:    cmp.Or(result.Name(), plainMeasure),
			Measure: cmp.Or(result.Labels["__name__"], plainMeasure),
			Samples: slices.DeleteFunc(result.Samples, func(s series.Sample) bool { return !series.Present(s.Value) }),
		}
		for _, name := range slices.Sorted(maps.Keys(result.Labels)) {
			if name != "__name__" {
				s.Labels = append(s.Labels, Label{name, result.Labels[name]})
			}
		}
		file.Series = append(file.Series, s)
	}
	return file, nil
}
