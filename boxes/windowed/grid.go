package windowed

import (
	"math"
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// grid is the Resample box of WINDOW RESAMPLE: a Slide whose windows are centred on the instants of a grid. Unlike
// a Slide, it drops a late row from all its windows, even those that are still open.
type grid struct {
	*panes
	upToInstant window.Locator // over the part of each window that is not after its instant
}

// NewGrid makes the operator of WINDOW RESAMPLE.
func NewGrid(node *graph.Box, spec *graph.Grid, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return allowEarly(newGrid, node, spec, out, env)
}

func newGrid(node *graph.Box, spec *graph.Grid, out operator.Outlet, _ *eval.Env) (windowBox, error) {
	if spec.Every <= 0 || spec.Within < 0 || spec.Within >= math.MaxInt64/2 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "EVERY or WITHIN is out of range")
	}
	windows := window.Around(spec.Within, spec.Every, spec.Origin)
	p, err := newPanes(node, spec.Grouping, out, paneSpec{windows: windows, startOffset: spec.Within, endOffset: spec.Within})
	if err != nil {
		return nil, err
	}
	return &grid{p, windows.Prefix(spec.Within + 1).Locator()}, nil
}

func (g *grid) Push(_ int, t *train.Train) error {
	if err := g.locate(t); err != nil {
		return err
	}
	times := t.Columns[g.Time]
	if len(times.Arrivals) > 0 {
		g.skipStragglers(t)
	}
	if g.set.Resamples() {
		for _, row := range g.rows {
			g.pivots.Ints[row] = g.upToInstant.Span(times.Ints[row]).First
		}
	}
	return g.add(t)
}

func (g *grid) skipStragglers(t *train.Train) {
	times := t.Columns[g.Time]
	isLate := func(row int32) bool { return saturating.Add(times.Ints[row], g.Slack) < times.Arrival(int(row)) }
	for row := range min(t.Len, len(times.Arrivals)) {
		if !times.IsNull(row) && isLate(int32(row)) {
			g.results.Late(t, row, g.Time)
		}
	}
	g.rows = slices.DeleteFunc(g.rows, isLate)
}
