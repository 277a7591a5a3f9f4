package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Operand is where a call finds an argument.
type Operand struct {
	*train.Vector
	// Constant says that the vector has a single row, which stands for all those of a train.
	Constant bool
	// Known says that the value is also the same for every train, and is available at compile time.
	Known bool
}

// Mask turns a row's number into its index in the vector, without a branch: row & Mask().
func (o *Operand) Mask() int {
	if o.Constant {
		return 0
	}
	return -1
}

// NullAt reports whether the operand is NULL for a row.
func (o *Operand) NullAt(row int) bool { return o.IsNull(row & o.Mask()) }

// TextAt is a string operand's value for a row.
func (o *Operand) TextAt(row int) []byte { return o.Text(row & o.Mask()) }

// IntAt is an integer operand's value for a row.
func (o *Operand) IntAt(row int) int64 { return o.Ints[row&o.Mask()] }

// RowError says why one row could not be computed.
type RowError struct {
	Row int
	Err error
}

// Call is one use of a function, operator or cast in an expression, with the memory that it reuses.
type Call struct {
	env    *Env
	args   []*Operand
	out    *train.Vector
	kernel kernel
	strict bool
	// asciiOnly says that no character outside ASCII is a letter.
	asciiOnly bool
	// expansion bounds the memory that the call takes, as a multiple of its arguments' size. It is 0 if the two are
	// about the same.
	expansion int

	supervision
	rows     int
	failures []RowError
	texts    [][][]byte // for each string argument, its rows as slices
}

// A kernel computes c.rows rows into c.out. It passes over those that are already in c.out.Nulls,
// unless computing them is harmless and quicker.
type kernel func(c *Call)

// perSite makes a kernel for one call site. That kernel may keep state, and may depend on the
// site's types, constant arguments and Env. A bad constant is an error only for rows that reach it.
type perSite func(c *Call) kernel

// implementation is a kernel or a perSite.
type implementation interface{ prepare(c *Call) kernel }

func (k kernel) prepare(*Call) kernel    { return k }
func (p perSite) prepare(c *Call) kernel { return p(c) }

// Bind prepares a node to read the given operands. It takes Call, Not, IsNull, IsDistinct and In,
// and what CastSteps returns.
func Bind(e *expr.Expr, args []*Operand, env *Env) (*Call, error) {
	f, err := lookupIn(e, env)
	if err != nil {
		return nil, err
	}
	return f.bind(e.Type, args, env), nil
}

// lookupIn finds the function of a node, if it can run in an Env.
func lookupIn(e *expr.Expr, env *Env) (*function, error) {
	f, err := lookup(e)
	if err == nil && f.session && env.Session == nil && (env.Sequences == nil || !UsesSequence(e)) {
		return nil, sqlerr.Unsupported("%s() in a persistent query", f.name)
	}
	return f, err
}

func (f *function) bind(result types.Type, args []*Operand, env *Env) *Call {
	c := &Call{env: env, args: args, out: train.NewVector(result), strict: !f.seesNulls, asciiOnly: f.isASCIIOnly(), texts: make([][][]byte, len(args))}
	c.kernel, c.expansion = f.implementation.prepare(c), f.expansion(result, args)
	return c
}

// Result is the vector that every Run fills.
func (c *Call) Result() *train.Vector { return c.out }

// Run computes so many rows. Those that fail come out NULL, and those in skip are undefined.
func (c *Call) Run(rows int, skip train.Bitmap) []RowError {
	c.rows, c.failures = rows, c.failures[:0]
	c.out.Reset()
	c.out.Nulls.AddAll(skip)
	if c.strict {
		for _, arg := range c.args {
			arg.AddNullsTo(&c.out.Nulls, rows)
		}
	}
	c.schedulePolls()
	if c.expansion > 0 {
		c.runExpanding()
	} else {
		c.kernel(c)
	}
	c.stopFrom(0, c.charge(footprint(c.out)))
	return c.failures
}

// runExpanding sets memory aside while the kernel runs. If there is none, the kernel finds that every row has failed.
func (c *Call) runExpanding() {
	if working := workingBytes(c.args, c.expansion); working > 0 {
		err := c.env.Grow(working)
		if c.stopFrom(0, err); err == nil {
			defer func() { c.stopFrom(0, c.env.Grow(-working)) }()
		}
	}
	c.kernel(c)
}

// AddNullsTo adds to a set those of the first so many rows for which the operand is NULL.
func (o *Operand) AddNullsTo(set *train.Bitmap, rows int) {
	if !o.Constant {
		set.AddAll(o.Nulls)
	} else if o.IsNull(0) {
		for row := range rows {
			set.Add(row)
		}
	}
}

// skips reports whether a row is to be passed over.
func (c *Call) skips(row int) bool { return c.out.Nulls.Has(row) }

// fail makes a row NULL and, unless it was to be passed over or err is errNull, records why.
func (c *Call) fail(row int, err error) {
	if !c.skips(row) && err != errNull { //nolint:errorlint // never wrapped, and on a hot path
		c.failures = append(c.failures, RowError{row, err})
	}
	c.out.Nulls.Add(row)
}

// constant gives an argument that is the same for all rows of all trains, and is not NULL.
func (c *Call) constant(arg int) (train.Value, bool) {
	if o := c.args[arg]; o.Known && !o.IsNull(0) {
		return o.Value(0), true
	}
	return train.Value{}, false
}

// Values gives the slice of a vector that holds Ts.
func Values[T Fixed](v *train.Vector) *[]T {
	var slice any
	switch v.Type.Layout() {
	case types.Ints:
		slice = &v.Ints
	case types.Floats:
		slice = &v.Floats
	case types.Decimals:
		slice = &v.Decimals
	default:
		slice = &v.Intervals
	}
	return slice.(*[]T)
}

// Resize gives a vector so many rows of no particular value, and returns them.
func Resize[T Fixed](v *train.Vector, rows int) []T {
	values := Values[T](v)
	*values = slices.Grow((*values)[:0], rows)[:rows]
	return *values
}

// argument gives the values of an argument, to be indexed by row & mask.
func argument[T datum](c *Call, arg int) (values []T, mask int) {
	o := c.args[arg]
	var slice any
	switch o.Type.Layout() {
	case types.Ints:
		slice = &o.Ints
	case types.Floats:
		slice = &o.Floats
	case types.Decimals:
		slice = &o.Decimals
	case types.Intervals:
		slice = &o.Intervals
	case types.Strings:
		texts := slices.Grow(c.texts[arg][:0], o.Len())[:o.Len()]
		for row := range texts {
			texts[row] = o.Text(row)
		}
		c.texts[arg] = texts
		slice = &c.texts[arg]
	}
	return *slice.(*[]T), o.Mask()
}
