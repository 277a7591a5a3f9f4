package graph

import "slices"

// Upstream is a graph whose result is the rows that leave a port, with their changes if they can be
// retracted. It leaves out the shedder's Drop boxes. The original may be running: the two share their specs.
func Upstream(port Port) *Graph {
	copies := map[*Box]*Box{}
	var copyOf func(Port) Port
	copyOf = func(p Port) Port {
		if Is[*Shed](p.Box) {
			return copyOf(p.Box.Inputs[0])
		}
		if copies[p.Box] == nil {
			box := &Box{Spec: withoutJoins(p.Box.Spec), Schema: p.Box.Schema}
			if p.Box.GivesKeptRows() { // only the view's own query has them
				box.Spec = &Values{}
			}
			for _, input := range p.Box.Inputs {
				box.Inputs = append(box.Inputs, copyOf(input))
			}
			copies[p.Box] = box
		}
		return Port{copies[p.Box], p.Index}
	}
	schema := port.Box.Schema
	return New(&Box{Spec: &Output{Time: None, Changes: schema.Retracts}, Inputs: []Port{copyOf(port)}, Schema: schema})
}

// withoutJoins makes a Scan read all keys. It may have wanted only those of a Join, and would not know the copy of that.
func withoutJoins(spec Spec) Spec {
	scan, ok := spec.(*Scan)
	if !ok || scan.Contents == nil {
		return spec
	}
	plain := *scan
	plain.Contents = &Contents{Key: scan.Contents.Key, Order: scan.Contents.Order}
	return &plain
}

// Scanned lists the stored relations that the graph reads, in order of id.
func (g *Graph) Scanned() (ids []uint64) {
	for _, box := range g.Boxes {
		if scan, ok := box.Spec.(*Scan); ok {
			ids = append(ids, scan.Stream)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// LookedUp lists the tables and views that some rows see as they were at those rows' own commits.
func (g *Graph) LookedUp() (ids []uint64) {
	for _, box := range g.Boxes {
		if join, ok := box.Spec.(*Join); ok && join.Lookup {
			for _, upstream := range Upstream(box.Inputs[Right]).Boxes {
				if scan, ok := upstream.Spec.(*Scan); ok && scan.Contents != nil {
					ids = append(ids, scan.Stream)
				}
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// IsContinuous reports whether the graph follows any relation as it changes.
func (g *Graph) IsContinuous() bool {
	return slices.ContainsFunc(g.Boxes, func(box *Box) bool { return box.Schema.Endless })
}
