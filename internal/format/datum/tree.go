package datum

import (
	"math"
	"strconv"
	"unsafe"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsontext"
)

// MaxDepth is how deeply records and arrays may nest.
const MaxDepth = 200

// A few bytes can stand for very many values, such as an array of nulls. A tree's memory is therefore bounded by the size
// of its message.
const (
	baseAllowance = 1 << 20
	maxExpansion  = 2048
	maxAllowance  = 256 << 20
	// textWeight makes names and strings count for more, since they outlast the tree, in a column.
	textWeight = 8

	// keptBytes is how much memory a tree keeps from one message to the next.
	keptBytes = 4 << 20
	nodeSize  = int(unsafe.Sizeof(Node{}))
)

var (
	// ErrTooDeep is the error for passing MaxDepth.
	ErrTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "values are nested more than %d deep", MaxDepth)

	errTooMany = sqlerr.New(sqlerr.ProgramLimitExceeded, "message has too many values for its size").
			WithDetail("A message may have about %d values and %d more for each of its bytes, and at most %d million.",
			baseAllowance/nodeSize/1000*1000, maxExpansion/nodeSize, maxAllowance/nodeSize/1_000_000)
)

// Tree builds one value. After its first error it takes nothing more.
type Tree struct {
	nodes   []Node
	open    []int  // the records and arrays that have yet to be closed
	name    []byte // of the next node
	text    []byte // what the nodes' bytes do not borrow
	spent   int
	allowed int
	err     error
	parser  jsontext.Parser
}

// Reset empties the tree, for a message of some size.
func (t *Tree) Reset(size int) {
	if cap(t.nodes)*nodeSize+cap(t.text) > keptBytes {
		t.nodes, t.text = nil, nil
	}
	t.nodes, t.open, t.name, t.text, t.spent, t.err = t.nodes[:0], t.open[:0], nil, t.text[:0], 0, nil
	t.Limit(size)
}

// ResetForRow empties the tree, for values that are in memory already.
func (t *Tree) ResetForRow() { t.Reset(math.MaxInt32) }

// Limit corrects the size of the message, where that is not known until it has been read.
func (t *Tree) Limit(size int) {
	t.allowed = min(baseAllowance+maxExpansion*size, maxAllowance) + textWeight*size
	t.Spend(0)
}

// Spend accounts for some bytes of memory, or as much work.
func (t *Tree) Spend(bytes int) {
	if t.spent += bytes; t.spent > t.allowed {
		t.Fail(errTooMany)
	}
}

// Err gives the first error.
func (t *Tree) Err() error { return t.err }

// Fail notes an error, unless that is nil.
func (t *Tree) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// Value gives what has been built, if there has been no error.
func (t *Tree) Value() Value { return t.nodes }

// Name comes before each field of a record.
func (t *Tree) Name(name []byte) { t.name = name }

// Add adds a value that has no members.
func (t *Tree) Add(node Node) {
	node.Name, node.size, t.name = t.name, 1, nil
	if t.Spend(nodeSize + textWeight*(len(node.Name)+len(node.Bytes))); t.err == nil {
		t.nodes = append(t.nodes, node)
	}
}

// FromFloat gives the node for a Float32 or a Float64.
func FromFloat(kind Kind, f float64) Node { return Node{Kind: kind, Int: int64(math.Float64bits(f))} }

// Uint gives the node for an integer that may be too large for an Int.
func (t *Tree) Uint(n uint64) Node {
	if n <= math.MaxInt64 {
		return Node{Kind: Int, Int: int64(n)}
	}
	return Node{Kind: Number, Bytes: t.Keep(strconv.AppendUint(t.Spare(), n, 10))}
}

// Open begins a Record or an Array.
func (t *Tree) Open(kind Kind) {
	if t.open = append(t.open, len(t.nodes)); len(t.open) > MaxDepth {
		t.Fail(ErrTooDeep)
	}
	t.Add(Node{Kind: kind})
}

// Close ends what Open began.
func (t *Tree) Close() {
	start := t.open[len(t.open)-1]
	if t.open = t.open[:len(t.open)-1]; t.err == nil {
		t.nodes[start].size = int32(len(t.nodes) - start)
	}
}

// Spare gives a buffer, to which the bytes of one node may be appended for Keep.
func (t *Tree) Spare() []byte { return t.text }

// Keep gives what has been appended to Spare. It lasts until Reset.
func (t *Tree) Keep(grown []byte) []byte {
	start := len(t.text)
	t.text = grown
	return grown[start:len(grown):len(grown)]
}

// Set replaces a value that has been added with one that has no members.
func (t *Tree) Set(v Value, node Node) {
	node.Name, node.size = v[0].Name, v[0].size
	t.Spend(textWeight * (len(node.Bytes) - len(v[0].Bytes)))
	v[0] = node
}
