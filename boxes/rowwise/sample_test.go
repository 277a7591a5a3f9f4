package rowwise

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// numbers collects the first column of what it is sent.
type numbers struct {
	boxtest.Discard
	got []int64
}

func (n *numbers) Send(_ int, t *train.Train) error {
	n.got = append(n.got, t.Columns[0].Ints...)
	return nil
}

// sampleOf gives a box the numbers below 4,000 in commits of 1,000, and in trains of some length.
func sampleOf(t *rapid.T, spec *graph.Sample, length int, firstCommit int64) []int64 {
	schema := graph.Schema{Endless: true, Columns: []graph.Column{{Type: types.Int8.Type()}}}
	out, env := &numbers{}, &eval.Env{Seed: 1}
	box, err := NewSample(boxtest.Node(spec, schema, schema), spec, out, env)
	boxtest.NoError(t, err)
	rows := train.New(schema.Types())
	for n := 1000 * firstCommit; n < 4000; n++ {
		if rows.AppendValues(train.Int(types.Int8, n)); rows.Len == length || n%1000 == 999 {
			env.Position = n / 1000
			boxtest.NoError(t, box.Push(0, rows))
			rows.Reset()
		}
	}
	return out.got
}

func TestSampleIsFairHoweverItIsCutOrResumed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Sample{Percent: float64(rapid.IntRange(0, 100).Draw(t, "percent")), Seed: rapid.Uint64().Draw(t, "seed")}
		if rapid.Bool().Draw(t, "by value") {
			spec.By = []int{0}
		}
		whole, share := sampleOf(t, spec, 1000, 0), spec.Percent/100
		if math.Abs(float64(len(whole))-4000*share) > 6*math.Sqrt(4000*share*(1-share)) {
			t.Fatalf("kept %d of 4000 rows", len(whole))
		}
		skipped, _ := slices.BinarySearch(whole, 2000)
		if resumed := sampleOf(t, spec, rapid.IntRange(1, 999).Draw(t, "length"), 2); !slices.Equal(resumed, whole[skipped:]) {
			t.Fatalf("kept %v, and then %v", whole[skipped:], resumed)
		}
	})
}
