package graph

import "aurora-sql/graph/expr"

// Origin is an input column on which an output column of a box depends: one that the box copies, or
// one whose watermark holds the output's back.
//
// The engine follows origins upstream to learn which watermark of which stream a box waits for. It makes
// ticks and wakes the members of a shared scan by that, so a missing origin withholds results.
type Origin struct {
	Port, Column int
	// Windows, if not nil, says that the output holds the starts of these windows, or their ends if IsEnd.
	Windows *Windows
	IsEnd   bool
	// Lag is how much further the input's watermark has to be than the output's, or than the end of
	// the last window that the output's has passed.
	Lag int64
}

// copied is the origin of a copy of a column of the first input.
func copied(column int) []Origin { return []Origin{{Column: column}} }

// passedOn is for a box that sends the columns of its first input, and perhaps others after them.
func passedOn(box *Box, column int) []Origin {
	if column >= len(box.Input(0).Columns) {
		return nil
	}
	return copied(column)
}

// paired finds a column by its place among the left columns followed by the right ones.
func paired(box *Box, place int) Origin {
	if width := len(box.Input(Left).Columns); place >= width {
		return Origin{Port: Right, Column: place - width}
	}
	return Origin{Port: Left, Column: place}
}

// grouped is for a box that sends its keys, the two bounds of a window, and then its calls.
func (g *Grouping) grouped(column int, start, end Origin) []Origin {
	start.Column, end.Column = g.Time, g.Time
	switch column - len(g.Keys) {
	case 0:
		return []Origin{start}
	case 1:
		return []Origin{end}
	}
	return keyed(g.Keys, column)
}

// keyed is for a box that sends some input columns first, and computes the rest.
func keyed(keys []int, column int) []Origin {
	if column >= len(keys) {
		return nil
	}
	return copied(keys[column])
}

// Origins implements Spec.
func (*Scan) Origins(*Box, int) []Origin { return nil }

// Origins implements Spec.
func (*System) Origins(*Box, int) []Origin { return nil }

// Origins implements Spec.
func (*Values) Origins(*Box, int) []Origin { return nil }

// Origins implements Spec.
func (*Feed) Origins(*Box, int) []Origin { return nil }

// Origins implements Spec. The Step may put anything in any column.
func (*Loop) Origins(*Box, int) []Origin { return nil }

// Origins implements Spec.
func (s *Series) Origins(_ *Box, column int) []Origin { return keyed(s.Keep, column) }

// Origins implements Spec.
func (f *Filter) Origins(_ *Box, column int) []Origin { return copied(f.Keep[column]) }

// Origins implements Spec.
func (t *Transient) Origins(_ *Box, column int) []Origin { return copied(t.Keep[column]) }

// Origins implements Spec.
func (m *Map) Origins(_ *Box, column int) []Origin {
	if e := m.Exprs[column]; e.Op == expr.Column {
		return copied(e.Index)
	}
	return nil
}

// Origins implements Spec.
func (*Union) Origins(box *Box, column int) []Origin {
	origins := make([]Origin, len(box.Inputs))
	for port := range origins {
		origins[port] = Origin{Port: port, Column: column}
	}
	return origins
}

// Origins implements Spec.
func (*Shed) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Sample) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Restream) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Output) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Net) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Expire) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Sort) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Limit) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*Over) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (*TopN) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (a *Aggregate) Origins(_ *Box, column int) []Origin { return keyed(a.Keys, column) }

// Origins implements Spec. A join with a time bound holds each row until the other side's watermark is past
// all that the row can match, and promises nothing beyond a row that it holds.
func (j *Join) Origins(box *Box, column int) []Origin {
	own := paired(box, j.Keep[column])
	switch {
	case j.Bound == nil:
		return []Origin{own}
	case own.Port == Left:
		return []Origin{own, {Port: Right, Column: j.Bound.Right, Lag: j.Bound.High}}
	}
	return []Origin{own, {Port: Left, Column: j.Bound.Left, Lag: -j.Bound.Low}}
}

// Origins implements Spec.
func (j *AsOfJoin) Origins(box *Box, column int) []Origin {
	return []Origin{paired(box, j.Keep[column])}
}

// Origins implements Spec.
func (*ResampleJoin) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Origins implements Spec.
func (l *Label) Origins(box *Box, column int) []Origin {
	if width := len(box.Input(0).Columns); column >= width {
		return []Origin{{Column: l.Time, Windows: &l.Windows, IsEnd: column > width}}
	}
	return copied(column)
}

// Origins implements Spec.
func (w *TimeWindow) Origins(_ *Box, column int) []Origin {
	if w.Labelled {
		return w.grouped(column, Origin{Lag: w.Slack}, Origin{Lag: w.Slack - w.Windows.Size})
	}
	return w.grouped(column, Origin{Windows: &w.Windows, Lag: w.Slack}, Origin{Windows: &w.Windows, IsEnd: true, Lag: w.Slack})
}

// Origins implements Spec.
func (g *Grid) Origins(_ *Box, column int) []Origin {
	instant := Origin{Windows: &Windows{Size: 1, Advance: g.Every, Origin: g.Origin}, Lag: g.Within + g.Slack}
	return g.grouped(column, instant, instant)
}

// Origins implements Spec.
func (s *Session) Origins(_ *Box, column int) []Origin {
	return s.grouped(column, Origin{Lag: s.Slack}, Origin{Lag: s.Slack - s.Gap})
}

// Origins implements Spec.
func (w *RowWindow) Origins(_ *Box, column int) []Origin {
	return w.grouped(column, Origin{Lag: w.Slack}, Origin{Lag: w.Slack})
}

// Origins implements Spec.
func (x *XSection) Origins(_ *Box, column int) []Origin { return x.grouped(column, Origin{}, Origin{}) }
