package windowed

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// timeWindow is the Tumble box, and the Slide box over time. It decides which windows each row
// counts in, and leaves the rest to panes.
type timeWindow struct {
	*panes
	labelled bool
}

// NewTimeWindow makes the operator of tumbling and sliding windows over time.
func NewTimeWindow(node *graph.Box, spec *graph.TimeWindow, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return allowEarly(newTimeWindow, node, spec, out, env)
}

func newTimeWindow(node *graph.Box, spec *graph.TimeWindow, out operator.Outlet, _ *eval.Env) (windowBox, error) {
	shape := spec.Windows
	if spec.Labelled {
		// A Label has already given each row its window's start, so each start is treated as a window of that one
		// instant.
		shape = graph.Windows{Size: 1, Advance: 1}
	}
	windows, err := hopping(shape)
	if err != nil {
		return nil, err
	}
	p, err := newPanes(node, spec.Grouping, out, paneSpec{windows: windows, endOffset: spec.Windows.Size})
	if err != nil {
		return nil, err
	}
	if spec.Fill > 0 {
		p.filler = newFiller(p, spec.Fill)
	}
	return &timeWindow{p, spec.Labelled}, nil
}

func (w *timeWindow) Push(_ int, t *train.Train) error {
	if err := w.locate(t); err != nil {
		return err
	}
	if len(t.Columns[w.Time].Arrivals) > 0 {
		w.trimStragglers(t)
	}
	return w.add(t)
}

// trimStragglers takes each straggler out of the windows that had closed when it arrived.
func (w *timeWindow) trimStragglers(t *train.Train) {
	times, lateOrigin := t.Columns[w.Time], int32(-1)
	w.rows = slices.DeleteFunc(w.rows, func(row int32) bool {
		arrival := times.Arrival(int(row))
		if arrival <= times.Ints[row] {
			return false
		}
		open := w.firstOpen(arrival)
		if open <= w.firsts.Ints[row] {
			return false
		}
		// A Label sends a row once for each window, but the row is reported late only once.
		if isCopy := w.labelled && len(t.Origins) > 0; !isCopy || t.Origins[row] != lateOrigin {
			w.results.Late(t, int(row), w.Time)
			if isCopy {
				lateOrigin = t.Origins[row]
			}
		}
		w.firsts.Ints[row] = open
		return open > w.lasts.Ints[row]
	})
}
