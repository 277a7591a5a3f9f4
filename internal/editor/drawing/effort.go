package drawing

import "aurora-sql/internal/base/sqlerr"

// A small drawing can say a great deal: each use of a superbox is expanded, each box has all the columns
// of its inputs, and one that feeds many outputs is in the statement of each. So the checker counts
// what it builds, in bytes, and halts once that is too much or nobody waits for it.
const (
	maxKept    = 1 << 30 // until the end of a check
	maxWritten = 2 << 30 // by all its statements, one at a time

	boxSize     = 1 << 10
	portSize    = 64
	columnSize  = 128
	problemSize = 256
	textSize    = 32 // of the syntax tree, for a byte of SQL
)

// effort is what a checker has spent.
type effort struct {
	kept, written int64
	halt          *sqlerr.Error // why nothing more is to be typed
}

var (
	errTooLarge = sqlerr.New(sqlerr.StatementTooComplex, "the drawing is too complex").
			WithHint("Divide it among several drafts, which read one another's outputs.")
	errTooRepetitive = sqlerr.New(sqlerr.StatementTooComplex, "the drawing would deploy as too many boxes").
				WithHint("A box is repeated for each output that it feeds. Name the arcs at which they branch.")
)

// spend counts some bytes as kept, and reports whether the checker may go on.
func (c *checker) spend(bytes int) bool {
	if c.kept += int64(bytes); c.halt != nil {
		return false
	}
	var err error
	switch {
	case c.kept > maxKept:
		err = errTooLarge
	case c.written > maxWritten:
		err = errTooRepetitive
	case c.env.Allow != nil:
		err = c.env.Allow(c.kept)
	}
	if err != nil {
		c.halt = sqlerr.From(err)
		c.fatal = newProblem(c.halt)
		c.fatal.Sheet, c.problems = c.rootID, append(c.problems, c.fatal)
	}
	return err == nil
}

// spendOn is spend for a box, which stays untyped if the checker has halted.
func (c *checker) spendOn(n *node, bytes int) bool {
	if !c.spend(bytes) {
		n.blocker = c.fatal
	}
	return c.halt == nil
}

func (p *Problem) size() int {
	return problemSize + len(p.Message) + len(p.Detail) + len(p.Hint) + len(p.Sheet) + len(p.Box) + len(p.Arc) + len(p.Field)
}

func (s signature) size() (bytes int) {
	for _, socket := range s.sockets {
		bytes += portSize + len(socket.Name) + len(socket.Type) + len(socket.Default)
	}
	for _, o := range s.outputs {
		bytes += portSize + len(o.name)
	}
	return bytes
}
