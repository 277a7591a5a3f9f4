package shed

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// Site is a place where rows can be dropped so that the output only loses rows, and has no wrong one.
type Site struct {
	// Arcs are as far upstream as is safe. There are several only if they feed the same windows.
	Arcs []Arc
	// Gate is set if whole windows are dropped. It is the arc on which they leave their box, where
	// any that has lost a row is taken out.
	Gate    *Arc
	Windows window.Hopping
	// Run is how many consecutive windows are kept or dropped together. Where windows overlap, a row is dropped
	// only if all of its windows are.
	Run int64
}

// Arc leads to a port of a box, and has the columns by which its rows are chosen.
type Arc struct {
	Box   *graph.Box
	Port  int
	Value int // or graph.None
	Time  int // of a row, or at a gate the start of its window; else graph.None
	Keys  []int
}

func (a Arc) from() *graph.Box { return a.Box.Inputs[a.Port].Box }

// Sites finds those of a graph, given the output's column that qos_value names, or graph.None. There are
// none if the query retracts rows.
func Sites(g *graph.Graph, value int) (sites []Site) {
	f := readers{}
	for _, arc := range g.Arcs() {
		f[g.Boxes[arc.FromBox]]++
	}
	for _, arc := range f.furthest(Arc{Box: g.Output(), Value: value, Time: graph.None}) {
		if site, ok := f.wholeWindows(arc); ok {
			sites = append(sites, site)
		} else if schema := arc.from().Schema; schema.Endless && !schema.Retracts {
			sites = append(sites, Site{Arcs: []Arc{arc}})
		}
	}
	return sites
}

// readers counts the arcs that leave each box. No drop moves through one that has several.
type readers map[*graph.Box]int

// furthest moves a drop upstream for as long as that drops the same rows of the output, and no others.
func (f readers) furthest(arc Arc) []Arc {
	box := arc.from()
	ports, source := passesRows(box)
	if f[box] > 1 || len(ports) == 0 {
		return []Arc{arc}
	}
	var arcs []Arc
	for _, port := range ports {
		up, traced := arc.trace(source)
		if up.Box, up.Port = box, port; !traced {
			return []Arc{arc}
		}
		arcs = append(arcs, f.furthest(up)...)
	}
	return arcs
}

// trace renumbers an arc's columns, and reports whether the input has them all.
func (a Arc) trace(source func(column int) int) (Arc, bool) {
	traced := true
	to := func(column int) int {
		if column == graph.None {
			return column
		}
		column = source(column)
		traced = traced && column != graph.None
		return column
	}
	a.Value, a.Time, a.Keys = to(a.Value), to(a.Time), slices.Clone(a.Keys)
	for i, key := range a.Keys {
		a.Keys[i] = to(key)
	}
	return a, traced
}

// passesRows gives the inputs of a box whose rows each make output rows of their own, and the input
// column that each output column repeats, if any. For a kind of box that it does not name it gives no input,
// so rows are dropped after that box, which is always safe.
func passesRows(box *graph.Box) (ports []int, source func(column int) int) {
	within := func(port, offset int, keep []int) func(int) int {
		return func(column int) int {
			if keep != nil && column >= len(keep) {
				return graph.None
			} else if keep != nil {
				column = keep[column]
			}
			if column -= offset; column < 0 || column >= len(box.Input(port).Columns) {
				return graph.None
			}
			return column
		}
	}
	first := func(keep []int) ([]int, func(int) int) { return []int{0}, within(0, 0, keep) }
	switch spec := box.Spec.(type) {
	case *graph.Filter:
		return first(append([]int{}, spec.Keep...))
	case *graph.Series:
		return first(append([]int{}, spec.Keep...))
	case *graph.AsOfJoin:
		return first(append([]int{}, spec.Keep...))
	case *graph.Label, *graph.Net, *graph.Expire, *graph.Clock, *graph.ResampleJoin:
		return first(nil)
	case *graph.Sort:
		if spec.Count == graph.Unlimited {
			return first(nil)
		}
	case *graph.Map:
		return []int{0}, func(column int) int {
			if e := spec.Exprs[column]; e.Op == expr.Column {
				return e.Index
			}
			return graph.None
		}
	case *graph.Union:
		for port := range box.Inputs {
			ports = append(ports, port)
		}
		return ports, func(column int) int { return column }
	case *graph.Join:
		switch left := box.Input(graph.Left); {
		case spec.Type == graph.LeftJoin, spec.Type == graph.InnerJoin && left.Endless:
			return first(append([]int{}, spec.Keep...))
		case spec.Type != graph.FullJoin:
			return []int{graph.Right}, within(graph.Right, len(left.Columns), append([]int{}, spec.Keep...))
		}
	}
	return nil, nil
}

// runsPerOverlap bounds the waste at the ends of a run of dropped windows to about a quarter.
const runsPerOverlap = 4

// wholeWindows moves a drop through the box that makes windows, if the arc comes from one whose windows are
// fixed in time. Any other kind of box has to compute all its rows.
func (f readers) wholeWindows(gate Arc) (site Site, ok bool) {
	box := gate.from()
	var grouping *graph.Grouping
	var size, advance int64
	input := Arc{Box: box, Value: graph.None}
	switch spec := box.Spec.(type) {
	case *graph.TimeWindow:
		windows := spec.Windows
		if grouping, input.Time = &spec.Grouping, spec.Time; spec.Labelled {
			if windows, input, ok = f.unlabelled(input); !ok {
				return site, false
			}
		}
		site.Windows, size, advance, ok = window.Of(windows), windows.Size, windows.Advance, spec.Fill == 0
	case *graph.Grid:
		grouping, input.Time = &spec.Grouping, spec.Time
		site.Windows, size, advance, ok = window.Around(spec.Within, spec.Every, spec.Origin), 2*spec.Within+1, spec.Every, true
	}
	if !ok || grouping.Early || gate.Value >= len(grouping.Keys) {
		return site, false
	}
	if site.Run, gate.Time = 1, len(grouping.Keys); size > advance {
		site.Run = runsPerOverlap * ((size-1)/advance + 1)
	}
	// Choosing each key's windows separately makes shedding smooth. A key is used if the drop can still go as far upstream.
	reach := func(keys []int) ([]Arc, bool) {
		arc, traced := Arc{Value: gate.Value, Time: graph.None, Keys: keys}.trace(func(key int) int { return origin(box, grouping.Keys[key], input.Box) })
		arc.Box, arc.Time = input.Box, input.Time
		if !traced {
			return nil, false
		}
		return f.furthest(arc), true
	}
	if site.Arcs, ok = reach(nil); !ok {
		return site, false
	}
	for key := range grouping.Keys {
		arcs, traced := reach(append(slices.Clone(gate.Keys), key))
		if traced && hasOneSpelling(box.Schema.Columns[key].Type) && slices.EqualFunc(arcs, site.Arcs, func(a, b Arc) bool { return a.Box == b.Box }) {
			site.Arcs, gate.Keys = arcs, append(gate.Keys, key)
		}
	}
	site.Gate = &gate
	return site, !slices.ContainsFunc(site.Arcs, func(a Arc) bool { return a.from().Schema.Retracts })
}

// unlabelled finds the arc into the tumble() or hop() that has labelled the rows on another.
func (f readers) unlabelled(arc Arc) (graph.Windows, Arc, bool) {
	for {
		box := arc.from()
		if label, ok := box.Spec.(*graph.Label); ok && arc.Time == len(box.Input(0).Columns) {
			return label.Windows, Arc{Box: box, Value: graph.None, Time: label.Time}, true
		}
		ports, source := passesRows(box)
		if len(ports) != 1 || ports[0] != 0 || f[box] > 1 || source(arc.Time) == graph.None {
			return graph.Windows{}, arc, false
		}
		arc.Box, arc.Time = box, source(arc.Time)
	}
}

// origin follows a column of a box's input to the input of one upstream, along first inputs.
func origin(box *graph.Box, column int, upstream *graph.Box) int {
	for box != upstream && column != graph.None {
		box = box.Inputs[0].Box
		_, source := passesRows(box)
		column = source(column)
	}
	return column
}

// hasOneSpelling reports whether equal values of a type have equal bytes, and so hash alike.
func hasOneSpelling(t types.Type) bool {
	return t.Layout() == types.Ints || t.Kind == types.Text || t.Kind == types.Varchar
}
