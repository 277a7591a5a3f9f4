package drawing

import (
	"cmp"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// maxPorts bounds the inputs of one box.
const maxPorts = 1000

// linkedSheet is a sheet whose arcs have been resolved into links between nodes.
type linkedSheet struct {
	*Sheet
	isRoot          bool
	nodes           []*node
	byID            map[string]*node
	inlets, outlets []*node // in the order of their ports
	// mentionsCommitTime says that some box names _time, so that every box has to pass that column on.
	mentionsCommitTime bool

	superboxState
}

// node is a box, with its links and what the checker has found out about it.
type node struct {
	*Box
	sheet    *linkedSheet
	inputs   []*link // nil where nothing is plugged in
	readers  []*link
	mentions mentions
	// An implied output is one that the checker adds to store the rows of an arc. It has the ID of the box that reads
	// it, and arc is the ID of that arc.
	isImplied bool
	arc       string

	typing
}

// link is an arc between two nodes.
type link struct {
	*Arc
	from, to *node
	point    *node // the output that stores its rows, if it is a connection point
}

// visitState is how far a depth-first walk has got with a node or a sheet.
type visitState uint8

const (
	unseen visitState = iota
	visiting
	finished
)

func (n *node) problem(field string, err *sqlerr.Error) *Problem {
	p := newProblem(err)
	if p.Sheet, p.Box, p.Arc = n.sheet.ID, n.ID, n.arc; !n.isImplied {
		p.Field = field
	}
	return p
}

// label is what an output of the box is called, unless that name is taken.
func (n *node) label(port int) string {
	name := cmp.Or(n.Name, defaultName(*n.Box))
	switch {
	case n.Kind == Filter && port > 0:
		return suffixed(name, falseSuffix)
	case n.Kind == Superbox && len(n.signature.outputs) > 1:
		return suffixed(name, n.signature.outputs[port].name)
	}
	return name
}

// falseSuffix ends the name of the WITH query for a filter's false port.
const falseSuffix = "false"

func newNode(box *Box, l *linkedSheet) *node {
	n := &node{Box: box, sheet: l, mentions: mentionsIn(box.Modifier.expressions()...)}
	n.report = &BoxReport{State: Untyped, Inputs: [][]Attribute{}, Outputs: [][]Attribute{}}
	l.mentionsCommitTime = l.mentionsCommitTime || n.mentions.anywhere[commitTime]
	return n
}

// link resolves the arcs of a sheet. It reports and leaves out those that are invalid.
func (c *checker) link(sheet *Sheet, isRoot bool) *linkedSheet {
	l := &linkedSheet{Sheet: sheet, isRoot: isRoot, byID: make(map[string]*node, len(sheet.Boxes))}
	c.byID[l.ID] = l
	for i := range sheet.Boxes {
		n := newNode(&sheet.Boxes[i], l)
		if l.byID[n.ID] != nil {
			c.failSheet(l, "", sqlerr.New(sqlerr.DuplicateObject, `two boxes have the ID "%s"`, n.ID))
			continue
		}
		l.nodes, l.byID[n.ID] = append(l.nodes, n), n
	}
	for i := range sheet.Arcs {
		c.connect(l, &sheet.Arcs[i])
	}
	states := make(map[*node]visitState, len(l.nodes))
	for _, n := range l.nodes {
		c.breakCycles(n, states)
	}
	l.inlets, l.outlets = l.ports(Inlet), l.ports(Outlet)
	return l
}

func (l *linkedSheet) ports(kind Kind) []*node {
	ports := slices.DeleteFunc(slices.Clone(l.nodes), func(n *node) bool { return n.Kind != kind })
	slices.SortStableFunc(ports, func(a, b *node) int { return cmp.Compare(a.Modifier.Port, b.Modifier.Port) })
	return ports
}

func (c *checker) connect(l *linkedSheet, arc *Arc) {
	k := &link{Arc: arc, from: l.byID[arc.From.Box], to: l.byID[arc.To.Box]}
	switch {
	case k.from == nil || k.to == nil:
		c.failSheet(l, arc.ID, sqlerr.New(sqlerr.UndefinedObject, "an arc has no box at one end"))
	case min(arc.From.Port, arc.To.Port) < 0 || arc.To.Port >= maxPorts:
		c.failArc(k, errNoPort)
	case at(k.to.inputs, arc.To.Port) != nil:
		c.failArc(k, sqlerr.New(sqlerr.InvalidObjectDefinition, "two arcs lead to one input").WithHint("Merge them with a Union."))
	case c.chargeBox(k.to, max(0, arc.To.Port+1-len(k.to.inputs))*portSize):
		k.to.inputs = padded(k.to.inputs, arc.To.Port+1)
		k.to.inputs[arc.To.Port], k.from.readers = k, append(k.from.readers, k)
	}
}

var errNoPort = sqlerr.New(sqlerr.UndefinedObject, "an arc is plugged into a port that does not exist")

func padded[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

func (c *checker) breakCycles(n *node, states map[*node]visitState) {
	if states[n] != unseen {
		return
	}
	states[n] = visiting
	n.readers = slices.DeleteFunc(n.readers, func(k *link) bool {
		if c.breakCycles(k.to, states); states[k.to] == finished {
			return false
		}
		c.failArc(k, errCycle)
		k.to.inputs[k.To.Port] = nil
		return true
	})
	states[n] = finished
	for _, k := range n.readers {
		stream := k.Name != "" || k.to.Kind == Sink || k.to.Modifier.As == AsStream
		stored := k.to.Kind == Output && k.to.Modifier.As != AsView && k.to.Modifier.As != AsQuery
		n.feedsStream, n.feedsStored = n.feedsStream || stream || k.to.feedsStream, n.feedsStored || stream || stored || k.to.feedsStored
	}
}

var errCycle = sqlerr.New(sqlerr.InvalidRecursion, "the arcs make a cycle").
	WithHint("To feed rows back, lead them to a Sink that writes to an input stream.")

// addPoints makes each named arc a connection point, by giving it the output that stores its rows.
func (c *checker) addPoints(l *linkedSheet) {
	for _, n := range l.nodes {
		for _, k := range n.readers {
			switch point := c.definers[k.Name]; {
			case k.Name == "":
			case !l.isRoot:
				c.failArc(k, sqlerr.New(sqlerr.InvalidObjectDefinition, "an arc inside a superbox cannot have a name").
					WithHint("Lead it to an outlet, and name the arc outside."))
			case point == nil:
				k.point = c.implied(k, k.Name)
			case point.Kind != Output || at(point.inputs, 0) == nil || point.inputs[0].From != k.From || cmp.Or(point.Modifier.As, AsStream) != AsStream:
				c.failArc(k, errDefinedTwice(k.Name))
			case point != k.to:
				k.point, point.isPoint = point, true
			}
		}
	}
}

// implied adds an output that stores the rows of an arc as a stream.
func (c *checker) implied(k *link, name string) *node {
	point := newNode(&Box{ID: k.to.ID, Kind: Output, Name: name}, k.from.sheet)
	point.inputs, point.isImplied, point.arc, point.isPoint = []*link{{Arc: k.Arc, from: k.from, to: point}}, true, k.ID, true
	c.definers[name] = point
	return point
}

func errDefinedTwice(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `"%s" is defined twice in this drawing`, name).WithHint("Give one of the two another name.")
}
