package main

import (
	"testing"

	"github.com/foresail-dev/foresail/test/fixture"
)

func TestExplainFitsAModelOrTakesThePublishedOne(t *testing.T) {
	s := session{t, fixture.NewBucket(t)}
	s.store("web", 400)
	s.expect("explain shop/web --version live", false, "no live model yet")
	s.expect("train --model forest --set trees=5", true, "1 promoted")
	s.store("web", 450)
	for line, want := range map[string]string{
		"explain shop/web":                                             "CONTRIBUTION VALUE EFFECT",
		"explain shop/web --version live --ahead 2":                    "4 min after the last sample",
		"explain shop/web --version 1":                                 "PATH IN THE FIRST TREE",
		"explain shop/web --model linear --set window=20 --top 3":      "17 others",
		"explain shop/web --model ensemble --set members=arima+linear": "weighted mean",
		"explain shop/web --model arima --ahead 30 -o json":            `"name": "error[t-1]"`,
		"explain shop/web --model lstm --set epochs=2 --at 2100-01-01": "fall in R² when shuffled",
	} {
		s.expect(line, true, want)
	}
	for line, want := range map[string]string{
		"explain shop/web --ahead 0":                      "--ahead must be",
		"explain shop/web --at 1999-01-01":                "before the history",
		"explain shop/web --model svr --set c=0":          `c="0" is not valid`,
		"explain shop/web --version live --ahead 1000":    "not 1000",
		"explain shop/web --version live --at 1999-01-01": "has seen the history up to",
		"explain shop/web --version live --model naive":   "none of the others can be",
		"explain shop/wbe":                                "no such workload",
	} {
		s.expect(line, false, want)
	}
}
