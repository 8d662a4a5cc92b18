package trees

import (
	"context"
	"math"
	seeded "math/rand"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/quick"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// generated has two targets that depend on the first three of its columns, with noise of deviation 0.1.
func generated(seed uint64, rows, columns int) (m Matrix, first Squared, both Matrix) {
	random := rand.New(rand.NewPCG(seed, 0))
	m = Matrix{columns, make([]float32, rows*columns)}
	for i := range m.Values {
		m.Values[i] = random.Float32()*2 - 1
	}
	both.Columns = 2
	for r := range rows {
		x := m.Row(r)
		both.Values = append(both.Values, x[0]*x[0]+x[1]+float32(random.NormFloat64()/10), x[2]+float32(random.NormFloat64()/10))
		first = append(first, float64(both.Row(r)[0]))
	}
	return m, first, both
}

func TestABinIsTheNumberOfEdgesBelowAValue(t *testing.T) {
	property := func(values []float32, bins uint8) bool {
		values = append(values, 0, float32(math.Copysign(0, -1)), float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)))
		b := Bin(Matrix{1, values}, int(bins)+1)
		if bins%2 == 0 {
			b = BinFinely(Matrix{1, values})
		}
		for i, v := range values {
			want := 0
			for _, edge := range b.edges[0] {
				if v > edge {
					want++
				}
			}
			if int(b.byRow[i]) != want {
				return false
			}
		}
		return true
	}
	if err := quick.Check(property, &quick.Config{Rand: seeded.New(seeded.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestRareLargeValuesGetBinsOfTheirOwn(t *testing.T) {
	m, _, _ := generated(1, 20_000, 3)
	m.Values[0], m.Values[3] = 50, 100
	if bins := BinFinely(m).byColumn[0]; bins[0] == bins[1] || slices.Max(bins[2:]) >= bins[0] || slices.Max(bins[2:]) < 200 {
		t.Errorf("bins %d and %d, and the bulk reaches %d", bins[0], bins[1], slices.Max(bins[2:]))
	}
}

// The reference is scikit-learn's DecisionTreeRegressor(max_leaf_nodes=5, min_samples_leaf=3).
func TestOneTreeMatchesScikitLearn(t *testing.T) {
	m, targets := Matrix{Columns: 3}, Squared{}
	for i := range 60 {
		a, b, c := float32(i*7%11), float32(i*5%13), float32(i%4)
		m.Values = append(m.Values, a, b, c)
		targets = append(targets, math.Sin(float64(a))*3+float64(b*c)/4)
	}
	_, fitted := Boost(t.Context(), Bin(m, maxBins), targets, Boosting{Shape: Shape{Leaves: 5, MinLeaf: 3}, Trees: 1, Rate: 1})
	for i, want := range []float64{0.526046, 4.115041, 4.115041, 0.634408, 0.526046, 4.115041, 4.115041, 6.166425, 0.526046, 4.115041, 4.115041, 0.634408} {
		if math.Abs(fitted[i]-want) > 1e-5 {
			t.Errorf("row %d: %.6f, want %.6f", i, fitted[i], want)
		}
	}
}

func TestBoostingLearnsAndReportsWhatItsTreesPredict(t *testing.T) {
	m, targets, _ := generated(1, 4000, 13)
	sum, fitted := Boost(t.Context(), Bin(m, 64), targets, Boosting{Shape: Shape{Leaves: 8, MinLeaf: 20}, Trees: 60, Rate: 0.2})
	if err := sum.Validate(m.Columns); err != nil {
		t.Fatal(err)
	}
	for r, want := range fitted {
		if got := sum.Predict(m.Row(r)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("row %d: predicted %v, fitted %v", r, got, want)
		}
	}
	m, targets, _ = generated(2, 1000, 13)
	squares := 0.0
	for r, want := range targets {
		squares += math.Pow(sum.Predict(m.Row(r))-want, 2)
	}
	if rmse := math.Sqrt(squares / 1000); !(rmse < 0.12) {
		t.Errorf("RMSE %.3f, with noise of 0.1", rmse)
	}
}

func TestBoostingStopsAtALossThatIsNotFinite(t *testing.T) {
	m, targets, _ := generated(1, 100, 3)
	targets[7] = math.Inf(1)
	if sum, _ := Boost(t.Context(), Bin(m, 16), targets, Boosting{Shape: Shape{Leaves: 4}, Trees: 5, Rate: 1}); len(sum.Trees) > 0 {
		t.Errorf("%d trees were fitted to an infinite target", len(sum.Trees))
	}
}

func TestAForestLearnsBothOutputsTheSameOnAnyCores(t *testing.T) {
	m, _, targets := generated(1, 3000, 5)
	plan := Bagging{Shape: Shape{MinLeaf: 4}, Trees: 20, Features: 4}
	forest := Forest(t.Context(), BinFinely(m), targets, plan)
	plan.Workers = 3
	if !reflect.DeepEqual(forest, Forest(t.Context(), BinFinely(m), targets, plan)) {
		t.Error("the trees depend on the cores")
	}
	m, _, targets = generated(2, 500, 5)
	squares := 0.0
	for r := range m.Rows() {
		outputs := make([]float64, 2)
		forest.Predict(m.Row(r), outputs)
		for o, got := range outputs {
			squares += math.Pow(got-float64(targets.Row(r)[o]), 2)
			effects := make([]float64, m.Columns)
			explained := forest.Attribute(o, 1, m.Row(r), effects)
			for _, effect := range effects {
				explained += effect
			}
			if math.Abs(explained-got) > 1e-9 {
				t.Fatalf("row %d: the effects add up to %v, not %v", r, explained, got)
			}
		}
	}
	if rmse := math.Sqrt(squares / 1000); !(rmse < 0.15) {
		t.Errorf("RMSE %.3f, with noise of 0.1", rmse)
	}
}

func depthOf(t tree.Tree, at int32) int {
	if t[at].Left == 0 {
		return 0
	}
	return 1 + max(depthOf(t, t[at].Left), depthOf(t, t[at].Left+1))
}

func TestAForestKeepsToItsShape(t *testing.T) {
	m, _, targets := generated(1, 1000, 4)
	grow := func(shape Shape) tree.Tree {
		return Forest(t.Context(), BinFinely(m), targets, Bagging{Shape: shape, Trees: 1}).Trees[0]
	}
	if depth := depthOf(grow(Shape{Depth: 3}), 0); depth != 3 {
		t.Errorf("depth %d, want 3", depth)
	}
	if nodes := len(grow(Shape{MinSplit: 1000})); nodes != 1 {
		t.Errorf("%d nodes from fewer rows than a split needs", nodes)
	}
	grown := grow(Shape{MinLeaf: 30})
	rows := make([]int, len(grown))
	for r := range m.Rows() {
		rows[grown.Leaf(m.Row(r))]++
	}
	if least := slices.Min(slices.DeleteFunc(rows, func(n int) bool { return n == 0 })); least < 30 || least > 90 {
		t.Errorf("the smallest leaf has %d rows, want a little over 30", least)
	}
}

func TestAnEndedBudgetLeavesOneTree(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m, _, targets := generated(1, 200, 3)
	forest := Forest(ctx, Bin(m, 32), targets, Bagging{Trees: 1000})
	if err := forest.Validate(3); err != nil || len(forest.Trees) != 1 {
		t.Errorf("%d trees, error %v", len(forest.Trees), err)
	}
}

var smallTrees = Boosting{Shape: Shape{Leaves: 12, MinLeaf: 60, Ridge: 100}, Trees: 30, Rate: 0.12}

func BenchmarkBin(b *testing.B) {
	m, _, _ := generated(1, 24_000, 30)
	for b.Loop() {
		Bin(m, 64)
	}
}

func BenchmarkBoost(b *testing.B) {
	m, targets, _ := generated(1, 24_000, 30)
	data := Bin(m, 64)
	for b.Loop() {
		Boost(b.Context(), data, targets, smallTrees)
	}
}

func BenchmarkPredict(b *testing.B) {
	m, targets, _ := generated(1, 24_000, 30)
	sum, _ := Boost(b.Context(), Bin(m, 64), targets, smallTrees)
	for i := 0; b.Loop(); i++ {
		sum.Predict(m.Row(i % m.Rows()))
	}
}
