package graph

// Windowed is a box that groups rows by keys and by window. It sends the keys, window_start, window_end, and
// then the calls. Each kind embeds a Grouping.
type Windowed interface {
	Spec
	Common() *Grouping
	// Clone makes a shallow copy.
	Clone() Windowed
}

// WindowBounds counts window_start and window_end.
const WindowBounds = 2

// Grouping is what all kinds of window have in common.
type Grouping struct {
	noExpressions
	listsOutputs
	Time  int   `json:"Time"`
	Slack int64 `json:"Slack"`
	// Early sends the open windows too, and retracts them as they change. The box then sends the net
	// changes of each commit, and has no time columns.
	Early bool            `json:"Early"`
	Keys  []int           `json:"Keys"`
	Calls []AggregateCall `json:"Calls"`
}

// Common implements Windowed.
func (g *Grouping) Common() *Grouping { return g }

// Narrow implements Spec, for all the windows.
func (g *Grouping) Narrow(box *Box, wanted []int) (_ Spec, outputs []int) {
	narrowed := box.Spec.(Windowed).Clone()
	narrowed.Common().Calls, outputs = narrowCalls(g.Calls, len(g.Keys)+WindowBounds, wanted)
	return narrowed, outputs
}

// WaitsOn implements Spec, for all the windows.
func (g *Grouping) WaitsOn() []int { return []int{g.Time} }

func (g *Grouping) groupCalls() []AggregateCall { return g.Calls }

func (g Grouping) renumbered(r Renumbering) Grouping {
	n := r.input(0)
	g.Time, g.Keys, g.Calls = n(g.Time), n.columns(g.Keys), n.calls(g.Calls)
	return g
}

// origins takes the way in which each bound of a window follows the time column.
func (g *Grouping) origins(column int, start, end Origin) []Origin {
	start.Column, end.Column = g.Time, g.Time
	start.Computed, end.Computed = true, true
	switch column - len(g.Keys) {
	case 0:
		return []Origin{start}
	case 1:
		return []Origin{end}
	}
	return keyed(g.Keys, column)
}

// describe puts the options that are particular to a kind of window among the common ones.
func (g *Grouping) describe(d *Describer, options ...string) string {
	return words(d.groupBy(g.Keys, g.Calls), "ON", d.Inputs[0][g.Time], words(options...),
		d.lengthOption("SLACK", g.Time, g.Slack), keyword("EARLY", g.Early))
}

// hoppingKind is Aurora's name for a box whose windows have a size and an advance.
func hoppingKind(size, advance int64) string {
	if advance == size {
		return "Tumble"
	}
	return "Slide"
}
