package rowstore

import (
	"math"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// Index keeps the references of each key in order of time, ties in the order in which they were
// added. Keys are small integers, such as a keys.Table gives. Its zero value is empty.
//
// Each key has a list, for walking, threaded through a splay tree, for seeking. Streams add at one
// end, remove at the other and seek near where they last did, all of which a splay tree does in about
// constant time; rows in any other order cost O(log n).
type Index struct {
	trees []tree // by key
	nodes []node // by link
}

// link is a reference plus one, so that zeroed memory links to nothing. Node 0 is scratch space for splay.
type link int32

type tree struct{ root, first link }

type node struct {
	time              int64
	left, right, next link
	key               int32
}

// Add puts a reference under a key.
func (x *Index) Add(key int32, time int64, ref Ref) {
	added := link(ref + 1)
	x.trees, x.nodes = lists.Extend(x.trees, int(key)+1), lists.Extend(x.nodes, int(added)+1)
	t, n := &x.trees[key], node{time: time, key: key}
	previous := link(0)
	if t.root != 0 {
		previous = x.splay(t, time)
		if root := &x.nodes[t.root]; previous == t.root {
			n.left, n.right, root.right = t.root, root.right, 0
		} else {
			n.left, n.right, root.left = root.left, t.root, 0
		}
	}
	if previous == 0 {
		n.next, t.first = t.first, added
	} else {
		n.next, x.nodes[previous].next = x.nodes[previous].next, added
	}
	x.nodes[added], t.root = n, added
}

// First is a key's earliest reference, or None.
func (x *Index) First(key int32) Ref {
	if uint(key) >= uint(len(x.trees)) {
		return None
	}
	return Ref(x.trees[key].first - 1)
}

// Seek is a key's earliest reference at or after a time, or None.
func (x *Index) Seek(key int32, time int64) Ref {
	first := x.First(key)
	if first == None || time == math.MinInt64 || x.Time(first) >= time {
		return first
	}
	return Ref(x.nodes[x.splay(&x.trees[key], time-1)].next - 1)
}

// Around finds a key's latest reference at or before a time, and the one after it. Either may be None.
func (x *Index) Around(key int32, time int64) (latest, next Ref) {
	first := x.First(key)
	if first == None {
		return None, None
	}
	if latest = Ref(x.splay(&x.trees[key], time) - 1); latest == None {
		return None, first
	}
	return latest, x.Next(latest)
}

// Next is the reference after another of the same key, or None.
func (x *Index) Next(ref Ref) Ref { return Ref(x.nodes[ref+1].next - 1) }

// Time is the time with which a reference was added.
func (x *Index) Time(ref Ref) int64 { return x.nodes[ref+1].time }

// Key is the key under which a reference was added.
func (x *Index) Key(ref Ref) int32 { return x.nodes[ref+1].key }

// RemoveFirst removes a key's earliest reference, which must exist.
func (x *Index) RemoveFirst(key int32) {
	t := &x.trees[key]
	x.unlinkFirst(&t.root, t.first)
	t.first = x.nodes[t.first].next
}

// Remove removes a reference, which must be the earliest of those that have its key and time.
func (x *Index) Remove(ref Ref) {
	removed := link(ref + 1)
	n := &x.nodes[removed]
	t := &x.trees[n.key]
	if t.first == removed {
		x.RemoveFirst(n.key)
		return
	}
	previous := x.splay(t, n.time-1)
	if t.root == removed {
		// The node before it is the last on its left, and so has no right child once it is the root there.
		t.root = n.left
		x.splay(t, n.time)
		x.nodes[previous].right = n.right
	} else {
		x.unlinkFirst(&x.nodes[previous].right, removed)
	}
	x.nodes[previous].next = n.next
}

// unlinkFirst removes the first node of a subtree.
func (x *Index) unlinkFirst(at *link, first link) {
	// Rotating at every other step halves the path, which keeps the cost amortized.
	for *at != first {
		parent := &x.nodes[*at]
		child := parent.left
		if child == first {
			at = &parent.left
			break
		}
		parent.left, x.nodes[child].right = x.nodes[child].right, *at
		*at = child
		at = &x.nodes[child].left
	}
	*at = x.nodes[first].right
}

// Archive saves the index, or restores it into an empty one: the first reference of each key, and the
// time and the successor of each reference.
func (x *Index) Archive(a *state.Archive, keys, refs *state.IDs) {
	state.By(a, keys, &x.trees, func(t *tree) { t.first.archive(a, refs) })
	if a.Loading() {
		x.nodes = make([]node, refs.Len()+1)
	}
	var time int64
	for ref := range refs.All() {
		n := &x.nodes[ref+1]
		step := n.time - time
		state.Int(a, &step)
		n.next.archive(a, refs)
		time += step
		n.time = time
	}
	for key := 0; a.Restored() && key < len(x.trees); key++ {
		t := &x.trees[key]
		for at := t.first; at != 0; t.root, at = at, x.nodes[at].next {
			x.nodes[at].key, x.nodes[at].left = int32(key), t.root
		}
	}
}

func (l *link) archive(a *state.Archive, refs *state.IDs) {
	ref := Ref(*l - 1)
	a.ID(refs, &ref)
	*l = link(ref + 1)
}

// Bytes is the memory that the index has reserved.
func (x *Index) Bytes() int { return lists.Footprint(x.trees) + lists.Footprint(x.nodes) }

// splay finds the gap just after the nodes at or before a time, makes a node beside that gap the
// root, and returns the node before the gap, if any. It works top-down, hanging the nodes that it
// passes on two trees under the scratch node.
func (x *Index) splay(t *tree, time int64) (previous link) {
	nodes, at := x.nodes, t.root
	if nodes[at].right == 0 && nodes[at].time <= time {
		return at
	}
	var before, after link
	nodes[0] = node{}
	for {
		if nodes[at].time <= time {
			if child := nodes[at].right; child != 0 && nodes[child].time <= time {
				nodes[at].right, nodes[child].left, at = nodes[child].left, at, child
			}
			if previous = at; nodes[at].right == 0 {
				break
			}
			nodes[before].right, before, at = at, at, nodes[at].right
		} else {
			if child := nodes[at].left; child != 0 && nodes[child].time > time {
				nodes[at].left, nodes[child].right, at = nodes[child].right, at, child
			}
			if nodes[at].left == 0 {
				break
			}
			nodes[after].left, after, at = at, at, nodes[at].left
		}
	}
	nodes[before].right, nodes[after].left = nodes[at].left, nodes[at].right
	nodes[at].left, nodes[at].right = nodes[0].right, nodes[0].left
	t.root = at
	return previous
}
