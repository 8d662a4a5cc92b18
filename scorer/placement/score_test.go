package placement

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestChanceFollowsStudentsT(t *testing.T) {
	reference := distuv.StudentsT{Sigma: 1.5 / math.Sqrt2, Nu: 2}
	for _, room := range []float64{-4, -0.5, 0, 0.1, 2, 30} {
		chance, odds := above(room, 1.5*1.5)
		near(t, "the chance", chance, reference.Survival(room), 1e-9)
		near(t, "the odds", odds, reference.Survival(room)/reference.CDF(room), 1e-9)
	}
}

func TestPreferences(t *testing.T) {
	slow := Node{fourCores.Allocatable, 0.5}
	growing := Pod{Memory: Use{Level: Level{Mean: gib}}, Claim: 6 * gib}
	settled := Pod{Memory: growing.Memory, Claim: gib}
	replica := peaking(1.5, 1)
	for name, c := range map[string]struct {
		profile       Profile
		pod           Pod
		better, worse *Load
	}{
		"busy now over full later":         {spread, steady(1, gib), on(fourCores, steady(1.5, gib)), on(fourCores, peaking(3.5, 6))},
		"a neighbour that peaks apart":     {spread, peaking(1.8, 3), on(fourCores, peaking(1.8, 7)), on(fourCores, peaking(1.8, 3))},
		"a stranger over its own replica":  {spread, replica, on(fourCores, peaking(1.5, 1)), on(fourCores, replica)},
		"the faster node":                  {spread, peaking(1.5, 0), on(fourCores), on(slow)},
		"room in memory":                   {spread, steady(0.1, 2*gib), on(fourCores, steady(1, gib)), on(fourCores, steady(0.1, 5*gib))},
		"room to grow in place":            {spread, steady(0.1, gib), on(fourCores, settled), on(fourCores, growing)},
		"the lesser overflow":              {spread, steady(1, gib), on(fourCores, steady(3.5, gib)), on(fourCores, steady(9, gib))},
		"spread takes the empty node":      {spread, steady(0.5, gib), on(fourCores), on(fourCores, steady(1, gib))},
		"pack takes the used node":         {pack, steady(0.5, gib), on(fourCores, steady(1, gib)), on(fourCores)},
		"pack joins peaks that come apart": {pack, peaking(2.5, 3), on(fourCores, peaking(2.5, 9)), on(fourCores)},
		"pack keeps to its bound":          {pack, steady(1, gib), on(fourCores), on(fourCores, steady(2.5, gib))},
		"pack leaves room to grow":         {pack, growing, on(fourCores), on(fourCores, growing)},
	} {
		if better, worse := c.profile.Merit(c.better.Assess(c.pod)), c.profile.Merit(c.worse.Assess(c.pod)); better <= worse {
			t.Errorf("%s: merit %d is not above %d", name, better, worse)
		}
	}
}

func TestScoresStayInRangeAndOverflowComesLast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		profile, pod := []Profile{spread, pack}[random.IntN(2)], peaking(2*random.Float64(), random.IntN(22))
		assessments := []Assessment{on(Node{Speed: minSpeed}, steady(maxAmount, maxAmount)).Assess(pod)}
		for range 5 {
			assessments = append(assessments, NewLoad(Node{fourCores.Allocatable, 0.3 + random.Float64()}, randomPods(random, 8)).Assess(pod))
		}
		var best Merit
		for _, a := range assessments {
			best = max(best, profile.Merit(a))
		}
		for _, a := range assessments {
			score := profile.Merit(a).Score(best)
			if score < 0 || score > 100 || !best.Overflows() && a.Overflows() != (score == 0) {
				t.Fatalf("%+v scores %d beside a merit of %d", a, score, best)
			}
		}
	}
}

func TestAssessingAPodIsLikeHavingIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		pods := append([]Pod{steady(1, gib)}, randomPods(random, 6)...)
		last := len(pods) - 1
		without, with := NewLoad(fourCores, pods[:last]), NewLoad(fourCores, pods)
		added := without.Assess(pods[last])
		near(t, "the risk", added.CPU.Risk, with.cpu.strain.Risk, 1e-9)
		near(t, "the cost of going", with.assess(pods[last], -1).Cost, -added.Cost, 1e-6)
	}
}

func BenchmarkMerit(b *testing.B) {
	load, pod := NewLoad(fourCores, randomPods(rand.New(rand.NewPCG(1, 1)), 8)), peaking(1, 3)
	pod.Memory = pod.CPU
	for b.Loop() {
		spread.Merit(load.Assess(pod))
	}
}
