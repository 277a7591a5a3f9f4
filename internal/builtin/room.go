package builtin

import (
	"slices"
	"strings"

	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
)

// A call tells its Supervisor of the memory that it takes. Most results are about as large as their
// arguments, and are counted once they are made. One that can be far larger is counted first:
//
//   - If its size is a product of its arguments, as that of repeat is, the function calls reserve as it goes.
//   - If it is at most some multiple of them, the function is listed in expands.

const (
	// The most that a function may make, for one value and for one column of a train.
	maxValueBytes  = 128 << 20
	maxColumnBytes = 256 << 20
	// billingStep is the growth of a result that is worth telling the Supervisor.
	billingStep = 4 << 10
	// expansion is about how many times its arguments a function that expands may take while it runs.
	expansion = 6
)

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large").
	WithDetail("A computed string may take %d MB, and those of one batch of rows %d MB.", maxValueBytes>>20, maxColumnBytes>>20)

// CheckRoom returns an error if a string of so many bytes may not be added to a column's bytes.
func CheckRoom(column []byte, size int64) error { return CheckRoomAfter(int64(len(column)), size) }

// CheckRoomAfter is CheckRoom for a column that is to have so many bytes.
func CheckRoomAfter(used, size int64) error {
	if size > maxValueBytes || used+size > maxColumnBytes {
		return errTooLong
	}
	return nil
}

// reserve is called before so many bytes are added to a column's, and says whether they may be.
func (c *Call) reserve(column []byte, size int64) error {
	if err := CheckRoom(column, size); err != nil {
		return err
	}
	return c.bill(max(cap(column), len(column)+int(size)))
}

// bill counts the result as so many bytes, unless it is already counted as about that or more.
func (c *Call) bill(size int) error {
	if size <= c.billed+billingStep {
		return nil
	}
	more := size - c.billed
	c.billed = size
	return c.env.Grow(more)
}

// expands reports whether a function escapes, splits, parses or unpacks its arguments.
func (f *function) expands(result types.Type, args []*Operand) bool {
	takes := func(test func(types.Type) bool) bool {
		return slices.ContainsFunc(args, func(arg *Operand) bool { return arg.Vector != nil && test(arg.Type) })
	}
	switch {
	case result.IsArray() || takes(types.Type.IsArray):
		return true
	case result.Kind == types.JSON || result.Kind == types.JSONB:
		return !takes(func(t types.Type) bool { return t.Kind == result.Kind }) || strings.Contains(f.name, "_build_")
	}
	return slices.Contains([]string{"encode", "normalize", "translate", "quote_ident", "quote_literal", "quote_nullable"}, f.name)
}

// workingBytes is the memory to set aside while a function that expands runs, or 0 if that is too little to matter.
func workingBytes(args []*Operand) (size int) {
	for _, arg := range args {
		size += len(arg.Bytes)
	}
	if size <= 2*longText {
		return 0
	}
	return expansion * size
}

// Grow tells the Supervisor, if there is one.
func (e *Env) Grow(bytes int) error {
	if e == nil || e.Supervisor == nil {
		return nil
	}
	return e.Supervisor.Grow(bytes)
}
