package aggregate

import "aurora-sql/internal/value/train"

// The states here are the functions that take WITHIN GROUP, at a cost of the tree's height for a change.

// treePercentile is percentile_cont and percentile_disc. It implements ranking for the slot whose result is being
// computed.
type treePercentile struct {
	*tree
	*percentiles
	sizes states[int64] // the rows in each subtree
	root  int32
}

func newTreePercentile(a arguments, continuous bool) *treePercentile {
	return &treePercentile{tree: newTree(a), percentiles: newPercentiles(a, continuous)}
}

func (t *treePercentile) result(slot int32, out *train.Vector) error {
	t.root = t.roots.of[slot]
	t.sizes.extendTo(t.span + 1)
	t.summarize(t.root, func(id int32, n *node) {
		t.sizes.of[id] = t.sizes.of[n.children[left]] + n.count + t.sizes.of[n.children[right]]
	})
	return t.appendResult(t, t.values[t.call.Args[0]], t.root, out)
}

func (t *treePercentile) size() int64 { return t.sizes.of[t.root] }

func (t *treePercentile) appendAt(rank int64, out *train.Vector) error {
	for id := t.root; ; {
		n := &t.nodes.of[id]
		switch before := t.sizes.of[n.children[left]]; {
		case rank < before:
			id = n.children[left]
		case rank < before+n.count:
			return t.values[t.call.Args[1]].result(id, out)
		default:
			id, rank = n.children[right], rank-before-n.count
		}
	}
}

func (t *treePercentile) bytes() int { return t.tree.bytes() + t.sizes.bytes() }

// treeMode is mode. Equal values such as 1.0 and 1.00 are in neighboring nodes, so it counts runs.
type treeMode struct {
	*tree
	runs states[runs] // of each subtree
}

// run is the rows that equal those of a node.
type run struct {
	node   int32
	length int64
}

// runs summarizes a range of sorted rows by its first, longest and last run.
type runs struct{ first, longest, last run }

// concat summarizes the rows of a followed by those of b.
func (t *treeMode) concat(a, b runs) runs {
	switch {
	case a.first.length == 0:
		return b
	case b.first.length == 0:
		return a
	}
	both := runs{a.first, a.longest, b.last}
	if t.compare(a.last.node, b.first.node) == 0 {
		joined := run{a.last.node, a.last.length + b.first.length}
		if a.first.node == a.last.node {
			both.first = joined
		}
		if b.first.node == b.last.node {
			both.last = joined
		}
		if joined.length > both.longest.length {
			both.longest = joined
		}
	}
	if b.longest.length > both.longest.length {
		both.longest = b.longest
	}
	return both
}

func (t *treeMode) result(slot int32, out *train.Vector) error {
	t.runs.extendTo(t.span + 1)
	t.summarize(t.roots.of[slot], func(id int32, n *node) {
		own := run{id, n.count}
		t.runs.of[id] = t.concat(t.concat(t.runs.of[n.children[left]], runs{own, own, own}), t.runs.of[n.children[right]])
	})
	return t.appendValue(t.runs.of[t.roots.of[slot]].longest.node, out)
}

func (t *treeMode) bytes() int { return t.tree.bytes() + t.runs.bytes() }
