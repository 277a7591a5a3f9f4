package drawing

import "aurora-sql/internal/base/sqlerr"

// A small drawing can expand enormously: each use of a superbox is expanded, each box has all the columns of its
// inputs, and a box that feeds many outputs is repeated in the statement of each. So the checker charges what it builds
// to a budget, in bytes, and halts once that is spent or the caller cancels.
const (
	maxRetained = 1 << 30 // memory that is held until the end of a check
	maxWritten  = 2 << 30 // the total size of its statements, which are built one at a time

	boxSize     = 1 << 10
	portSize    = 64
	columnSize  = 128
	problemSize = 256
	textSize    = 32 // of the syntax tree, for a byte of SQL
)

// budget tracks how much a checker has built.
type budget struct {
	retained, written int64
	halt              *sqlerr.Error // why nothing more is to be typed
}

var (
	errTooLarge = sqlerr.New(sqlerr.StatementTooComplex, "the drawing is too complex").
			WithHint("Divide it among several drafts, which read one another's outputs.")
	errTooRepetitive = sqlerr.New(sqlerr.StatementTooComplex, "the drawing would deploy as too many boxes").
				WithHint("A box is repeated for each output that it feeds. Name the arcs at which they branch.")
)

// charge counts some bytes as retained, and reports whether the checker may go on.
func (c *checker) charge(bytes int) bool {
	if c.retained += int64(bytes); c.halt != nil {
		return false
	}
	var err error
	switch {
	case c.retained > maxRetained:
		err = errTooLarge
	case c.written > maxWritten:
		err = errTooRepetitive
	case c.env.Allow != nil:
		err = c.env.Allow(c.retained)
	}
	if err != nil {
		c.halt = sqlerr.From(err)
		c.fatal = newProblem(c.halt)
		c.fatal.Sheet, c.problems = c.rootID, append(c.problems, c.fatal)
	}
	return err == nil
}

// chargeBox is charge for a box, which stays untyped if the checker has halted.
func (c *checker) chargeBox(n *node, bytes int) bool {
	if !c.charge(bytes) {
		n.blocker = c.fatal
	}
	return c.halt == nil
}

func (p *Problem) size() int {
	return problemSize + len(p.Message) + len(p.Detail) + len(p.Hint) + len(p.Sheet) + len(p.Box) + len(p.Arc) + len(p.Field)
}

func (s signature) size() (bytes int) {
	for _, param := range s.formals {
		bytes += portSize + len(param.Name) + len(param.Type) + len(param.Default)
	}
	for _, o := range s.outputs {
		bytes += portSize + len(o.name)
	}
	return bytes
}
