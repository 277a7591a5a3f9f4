package builtin

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A call reports the memory that it takes to its Supervisor. Most results are about as large as their arguments, and
// are counted after they are made. One that can be far larger is counted beforehand:
//
//   - If its size is a product of its arguments, as that of repeat is, the function calls reserve as it goes.
//   - If it is at most some multiple of them, that is its expansion.

const (
	// The most that a function may make, for one value and for one column of a train.
	maxValueBytes  = 128 << 20
	maxColumnBytes = 256 << 20
	// chargeStep is the growth of a result that is worth telling the Supervisor.
	chargeStep = 4 << 10
	// usualExpansion is that of escaping a control character.
	usualExpansion = 6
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
	needed := max(cap(column), len(column)+int(size))
	if len(column) > 4*longText { // it is copied each time that it grows
		needed += len(column)
	}
	return c.charge(needed)
}

// charge reports that the result takes so many bytes, unless it has already been counted as about that or more.
func (c *Call) charge(size int) error {
	if size <= c.charged+chargeStep {
		return nil
	}
	more := size - c.charged
	c.charged = size
	return c.env.Grow(more)
}

// footprint includes the digits of long numerics, which lie outside the vector.
func footprint(v *train.Vector) int {
	size := v.Footprint()
	for _, d := range v.Decimals {
		size += d.Footprint()
	}
	return size
}

// expansion is about how many times the size of its arguments a function may take while it runs, if it
// escapes, splits, parses or unpacks them, and otherwise 0.
func (f *function) expansion(result types.Type, args []*Operand) int {
	takes := func(test func(types.Type) bool) bool {
		return slices.ContainsFunc(args, func(arg *Operand) bool { return arg.Vector != nil && test(arg.Type) })
	}
	isJSON := result.Kind == types.JSON || result.Kind == types.JSONB
	switch {
	case f.name == "normalize", takes(func(t types.Type) bool { return t.IsArray() && t.Element().Layout() != types.Strings }):
		return 3 * usualExpansion // one character may become 18, and a NULL of one byte a whole value
	case result.IsArray(), takes(types.Type.HasMembers) && f.name != expr.FieldName,
		isJSON && (strings.Contains(f.name, "_build_") || !takes(func(t types.Type) bool { return t.Kind == result.Kind })),
		slices.Contains([]string{"encode", "translate", "quote_ident", "quote_literal", "quote_nullable"}, f.name):
		return usualExpansion
	}
	return 0
}

// workingBytes is the memory to set aside while a function runs, or 0 if its arguments are too small to matter.
func workingBytes(args []*Operand, expansion int) (size int) {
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
