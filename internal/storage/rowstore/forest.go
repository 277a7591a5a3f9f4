package rowstore

import "aurora-sql/internal/base/lists"

// Forest holds many sequences, in which a node can be inserted, removed, found by its position or asked
// for its position in O(log n). Each is a weight-balanced tree. The zero value is empty.
type Forest struct {
	nodes []forestNode // the first stands for NoNode, and its size stays 0
	free  []Node
}

// Node is an element of a sequence. Nodes count up from 1, and released ones are reused first, so they can index slices
// that hold more about each.
type Node = int32

// NoNode is what lies beyond the ends of a sequence.
const NoNode Node = 0

// Sequence is one of the sequences in a Forest. The zero value is empty.
type Sequence struct{ root, last Node }

// Direction is a way along a sequence.
type Direction int

// The directions.
const (
	Backward Direction = iota
	Forward
)

type forestNode struct {
	children [2]Node // by direction
	parent   Node
	size     int32
}

// A subtree may weigh up to maxImbalance times its sibling. These are the only whole numbers with which
// one single or double rotation always restores that.
const maxImbalance, singleRotation = 3, 2

// Last is the last node, or NoNode.
func (s *Sequence) Last() Node { return s.last }

// Span is one more than the greatest node given out.
func (f *Forest) Span() int { return len(f.nodes) }

// Len is the length of a sequence.
func (f *Forest) Len(s *Sequence) int32 {
	if s.root == NoNode {
		return 0
	}
	return f.nodes[s.root].size
}

// Insert adds a node before the first one for which precedes is true. precedes must be true of all later nodes too.
func (f *Forest) Insert(s *Sequence, precedes func(Node) bool) Node {
	parent, side := s.last, Forward
	isLast := parent == NoNode || !precedes(parent)
	for at := s.root; !isLast && at != NoNode; at = f.nodes[at].children[side] {
		if parent, side = at, Forward; at == s.last || precedes(at) {
			side = Backward
		}
	}
	n := f.newNode()
	f.nodes[n] = forestNode{parent: parent, size: 1}
	if parent == NoNode {
		s.root = n
	} else {
		f.nodes[parent].children[side] = n
	}
	if isLast {
		s.last = n
	}
	f.rebalance(s, parent)
	return n
}

func (f *Forest) newNode() Node {
	if last := len(f.free) - 1; last >= 0 {
		n := f.free[last]
		f.free = f.free[:last]
		return n
	}
	f.nodes = lists.Extend(f.nodes, max(len(f.nodes), 1)+1)
	return Node(len(f.nodes) - 1)
}

// Remove takes a node out of its sequence. Its number stays taken until it is released.
func (f *Forest) Remove(s *Sequence, n Node) {
	if n == s.last {
		s.last = f.Step(n, Backward)
	}
	// A node with two children gives its place to the next, which has at most one.
	leaving := n
	if children := f.nodes[n].children; children[Backward] != NoNode && children[Forward] != NoNode {
		leaving = f.Step(n, Forward)
	}
	b := f.nodes[leaving]
	f.replace(s, leaving, max(b.children[Backward], b.children[Forward]))
	changed := b.parent
	if leaving != n {
		f.replace(s, n, leaving)
		f.setChild(leaving, Backward, f.nodes[n].children[Backward])
		f.setChild(leaving, Forward, f.nodes[n].children[Forward])
		if changed == n {
			changed = leaving
		}
	}
	f.nodes[n] = forestNode{}
	f.rebalance(s, changed)
}

// Release lets the number of a removed node be used again.
func (f *Forest) Release(n Node) { f.free = append(f.free, n) }

// Has reports whether a node is in a sequence.
func (f *Forest) Has(n Node) bool { return f.nodes[n].size > 0 }

// Step is the neighbour of a node, or NoNode.
func (f *Forest) Step(n Node, d Direction) (next Node) {
	if next = f.nodes[n].children[d]; next != NoNode {
		for f.nodes[next].children[1-d] != NoNode {
			next = f.nodes[next].children[1-d]
		}
		return next
	}
	next = f.nodes[n].parent
	for next != NoNode && f.nodes[next].children[d] == n {
		n, next = next, f.nodes[next].parent
	}
	return next
}

// Position is the number of nodes before one.
func (f *Forest) Position(n Node) int32 {
	position := f.size(n, Backward)
	for parent := f.nodes[n].parent; parent != NoNode; n, parent = parent, f.nodes[parent].parent {
		if f.nodes[parent].children[Forward] == n {
			position += f.size(parent, Backward) + 1
		}
	}
	return position
}

// At is the node at a position, or NoNode.
func (f *Forest) At(s *Sequence, position int32) Node {
	n := s.root
	for n != NoNode {
		switch before := f.size(n, Backward); {
		case position == before:
			return n
		case position < before:
			n = f.nodes[n].children[Backward]
		default:
			n, position = f.nodes[n].children[Forward], position-before-1
		}
	}
	return NoNode
}

// Search is the position of the first node that passes a test, which all after it must pass too.
func (f *Forest) Search(s *Sequence, test func(Node) bool) (position int32) {
	for n := s.root; n != NoNode; {
		if test(n) {
			n = f.nodes[n].children[Backward]
		} else {
			n, position = f.nodes[n].children[Forward], position+f.size(n, Backward)+1
		}
	}
	return position
}

// Bytes is the memory that the forest has reserved.
func (f *Forest) Bytes() int { return lists.Footprint(f.nodes) + lists.Footprint(f.free) }

// size counts the nodes on one side below a node.
func (f *Forest) size(n Node, side Direction) int32 { return f.nodes[f.nodes[n].children[side]].size }

func (f *Forest) weight(n Node, side Direction) int { return int(f.size(n, side)) + 1 }

func (f *Forest) recount(n Node) { f.nodes[n].size = f.size(n, Backward) + f.size(n, Forward) + 1 }

// setChild and replace may write the parent of NoNode, which nothing reads.
func (f *Forest) setChild(parent Node, side Direction, child Node) {
	f.nodes[parent].children[side], f.nodes[child].parent = child, parent
}

func (f *Forest) replace(s *Sequence, old, with Node) {
	switch parent := f.nodes[old].parent; {
	case parent == NoNode:
		s.root, f.nodes[with].parent = with, NoNode
	case f.nodes[parent].children[Backward] == old:
		f.setChild(parent, Backward, with)
	default:
		f.setChild(parent, Forward, with)
	}
}

// rebalance mends the sizes and the balance from a node up to the root.
func (f *Forest) rebalance(s *Sequence, n Node) {
	for ; n != NoNode; n = f.nodes[n].parent {
		heavy := Backward
		if f.size(n, Forward) > f.size(n, Backward) {
			heavy = Forward
		}
		if f.weight(n, heavy) <= maxImbalance*f.weight(n, 1-heavy) {
			f.recount(n)
			continue
		}
		if child := f.nodes[n].children[heavy]; f.weight(child, 1-heavy) >= singleRotation*f.weight(child, heavy) {
			f.rotate(s, child, 1-heavy)
		}
		n = f.rotate(s, n, heavy)
	}
}

// rotate moves a node's child into its place, and returns that child.
func (f *Forest) rotate(s *Sequence, n Node, side Direction) Node {
	child := f.nodes[n].children[side]
	f.replace(s, n, child)
	f.setChild(n, side, f.nodes[child].children[1-side])
	f.setChild(child, 1-side, n)
	f.recount(n)
	f.recount(child)
	return child
}
