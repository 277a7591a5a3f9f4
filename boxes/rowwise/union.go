package rowwise

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// union merges any number of inputs, in the order in which their trains come. It copies no rows. It makes a shallow
// copy of each time column, to give it the least of the inputs' watermarks.
type union struct {
	out    operator.Outlet
	times  []unionTime
	merged train.Train
	empty  *train.Train
}

// unionTime is what a union knows of one time column.
type unionTime struct {
	column     int
	watermarks []int64 // by input
	vector     train.Vector
}

// NewUnion makes the operator of UNION ALL.
func NewUnion(node *graph.Box, _ *graph.Union, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	u := &union{out: out, empty: train.New(node.Schema.Types())}
	for _, column := range node.Schema.TimeColumns() {
		watermarks := slices.Repeat([]int64{train.NoWatermark}, len(node.Inputs))
		u.times = append(u.times, unionTime{column: column, watermarks: watermarks})
	}
	return u, nil
}

func (u *union) Push(port int, t *train.Train) error {
	for _, time := range u.times {
		time.watermarks[port] = t.Columns[time.column].Watermark
	}
	return u.send(t)
}

func (u *union) End(port int) error {
	for _, time := range u.times {
		time.watermarks[port] = train.FinalWatermark
	}
	// The end of the last input is passed on as an end, not as a watermark.
	if len(u.times) == 0 || slices.Min(u.times[0].watermarks) == train.FinalWatermark {
		return nil
	}
	return u.send(u.empty)
}

func (u *union) send(t *train.Train) error {
	u.merged.Columns = append(u.merged.Columns[:0], t.Columns...)
	for i := range u.times {
		time := &u.times[i]
		time.vector = *t.Columns[time.column]
		time.vector.Watermark = slices.Min(time.watermarks)
		u.merged.Columns[time.column] = &time.vector
	}
	u.merged.Len, u.merged.Diffs, u.merged.Origins = t.Len, t.Diffs, t.Origins
	return u.out.Send(0, &u.merged)
}

func (u *union) Archive(a *state.Archive) {
	for i := range u.times {
		state.Numbers(a, &u.times[i].watermarks)
	}
}

func (*union) StateBytes() int { return 0 }
