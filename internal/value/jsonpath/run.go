package jsonpath

import (
	"errors"
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

// maxCost bounds the steps, comparisons and computed bytes of one run. A short path such as
// $.**.**.** can ask for very many.
const maxCost = 1 << 23

var (
	errTooCostly = sqlerr.New(sqlerr.ProgramLimitExceeded, "jsonpath takes too many steps").
			WithDetail("It may take %d for each value.", maxCost)
	errFound = errors.New("an item was found")
)

// Fault is an error caused by the shape of a document. A predicate is then unknown, and a caller may choose to suppress
// it.
type Fault struct{ error }

func (f Fault) Unwrap() error { return f.error }

// IsFault reports whether an error is a Fault.
func IsFault(err error) bool {
	_, ok := err.(Fault) //nolint:errorlint // never wrapped, and on a hot path
	return ok
}

func fault(code sqlerr.Code, format string, args ...any) error {
	return Fault{sqlerr.New(code, format, args...)}
}

// Runner runs paths, and keeps its memory from one run to the next.
type Runner struct {
	// Matches is like_regex, whose flags are some of "ismq".
	Matches func(text []byte, pattern, flags string) (bool, error)

	root, variables jsonb.Value
	strict          bool
	cost            int
	found           []jsonb.Value // a stack: an operand's items lie above those of the step that uses it
}

// scope is what a step inherits from those before it.
type scope struct {
	current         jsonb.Value
	size            int  // of the array whose subscript is being computed
	ignoresMismatch bool // a step that does not fit its item gives nothing, and no error
	probes          bool // the first item ends the run, with errFound
}

// Query gives the items of a path, or those before an error. They last until the next run. If there
// is no object of variables, each is null.
func (r *Runner) Query(p *Path, document, variables jsonb.Value) ([]jsonb.Value, error) {
	err := r.run(p.first, document, r.start(p, document, variables))
	return r.found, err
}

// Exists reports whether Query would give an item.
func (r *Runner) Exists(p *Path, document, variables jsonb.Value) (bool, error) {
	return r.probe(p.first, document, r.start(p, document, variables))
}

func (r *Runner) start(p *Path, document, variables jsonb.Value) scope {
	r.root, r.variables, r.strict, r.cost, r.found = document, variables, p.strict, 0, r.found[:0]
	return scope{current: document, ignoresMismatch: !p.strict}
}

// probe reports whether a chain gives any item. It stops at the first, except in strict mode, where a later error
// counts too.
func (r *Runner) probe(s *step, item jsonb.Value, in scope) (bool, error) {
	mark := len(r.found)
	defer r.drop(mark)
	in.probes = !r.strict
	err := r.run(s, item, in)
	if errors.Is(err, errFound) {
		return true, nil
	}
	return len(r.found) > mark, err
}

func (r *Runner) drop(mark int) { r.found = r.found[:mark] }

// operand pushes the items of a chain on the stack. In lax mode, an array stands for its elements if unwraps.
func (r *Runner) operand(s *step, item jsonb.Value, in scope, unwraps bool) ([]jsonb.Value, error) {
	mark := len(r.found)
	in.probes = false
	if err := r.run(s, item, in); err != nil || r.strict || !unwraps {
		return r.found[mark:], err
	}
	end := len(r.found)
	for _, v := range r.found[mark:end] {
		if v.Type() != jsontext.Array {
			r.found = append(r.found, v)
			continue
		}
		if err := r.charge(v.Len()); err != nil {
			return nil, err
		}
		for i := range v.Len() {
			r.found = append(r.found, v.Element(i))
		}
	}
	return r.found[end:], nil
}

func (r *Runner) charge(cost int) error {
	if r.cost += cost; r.cost > maxCost {
		return errTooCostly
	}
	return nil
}

// run gives an item to a chain, at whose end it is a result.
func (r *Runner) run(s *step, item jsonb.Value, in scope) error {
	switch err := r.charge(1); {
	case err != nil:
		return err
	case s == nil && in.probes:
		return errFound
	case s == nil:
		r.found = append(r.found, item)
		return nil
	case r.strict || item.Type() != jsontext.Array || !s.unwraps():
		return r.apply(s, item, in)
	}
	for i := range item.Len() {
		if err := r.apply(s, item.Element(i), in); err != nil {
			return err
		}
	}
	return r.charge(item.Len())
}

// unwraps is true of the steps that in lax mode take the elements of an array.
func (s *step) unwraps() bool {
	return s.kind == member || s.kind == anyMember || s.kind == filter || s.kind == method && s.name != "type" && s.name != "size"
}

func (r *Runner) apply(s *step, item jsonb.Value, in scope) (err error) {
	switch s.kind {
	case root:
		item = r.root
	case current:
		item = in.current
	case last:
		item = packInt(in.size - 1)
	case literal:
		item = s.value
	case variable:
		item, err = r.variable(s.name)
	case member, anyMember:
		return r.members(s, item, in)
	case subscripts, anyElement:
		return r.elements(s, item, in)
	case descendants:
		in.ignoresMismatch = true
		return r.descend(s, item, 0, in)
	case filter:
		inner := in
		inner.current = item
		if passes, err := r.test(s.left, item, inner); err != nil || passes != yes {
			return err
		}
	case sign:
		return r.signs(s, item, in)
	case method:
		item, err = r.method(s.name, item, in)
	case arithmetic:
		item, err = r.compute(s, item, in)
	default:
		var result truth
		result, err = r.test(s, item, in)
		item = result.value()
	}
	if err != nil || item == nil {
		return err
	}
	return r.run(s.next, item, in)
}

func (r *Runner) variable(name string) (jsonb.Value, error) {
	if r.variables == nil {
		return jsonb.Null, nil
	}
	if value := r.variables.Field([]byte(name)); value != nil {
		return value, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `could not find jsonpath variable "%s"`, name)
}

func (in scope) mismatch(code sqlerr.Code, message string) error {
	if in.ignoresMismatch {
		return nil
	}
	return fault(code, "%s", message)
}

func (r *Runner) members(s *step, item jsonb.Value, in scope) error {
	switch {
	case item.Type() != jsontext.Object && s.kind == member:
		return in.mismatch(sqlerr.JSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
	case item.Type() != jsontext.Object:
		return in.mismatch(sqlerr.JSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
	case s.kind == anyMember:
		return r.runEach(s.next, item, 0, item.Len()-1, in)
	}
	if value := item.Field([]byte(s.name)); value != nil {
		return r.run(s.next, value, in)
	}
	if in.ignoresMismatch {
		return nil
	}
	return fault(sqlerr.JSONMemberNotFound, `JSON object does not contain key "%s"`, s.name)
}

func (r *Runner) runEach(s *step, container jsonb.Value, from, to int, in scope) error {
	for i := from; i <= to; i++ {
		_, value := container.Member(i)
		if err := r.run(s, value, in); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) elements(s *step, item jsonb.Value, in scope) error {
	size := 1
	if item.Type() == jsontext.Array {
		size = item.Len()
	} else if r.strict {
		return in.mismatch(sqlerr.JSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	}
	give := func(from, to int) error {
		if item.Type() != jsontext.Array && from <= to {
			return r.run(s.next, item, in)
		}
		return r.runEach(s.next, item, from, to, in)
	}
	if s.kind == anyElement {
		return give(0, size-1)
	}
	in.size = size
	for _, bounds := range s.ranges {
		from, err := r.index(bounds[0], item, in)
		to := from
		if err == nil && bounds[1] != nil {
			to, err = r.index(bounds[1], item, in)
		}
		if err == nil && (from < 0 || from > to || to >= size) {
			err = in.mismatch(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		if err == nil {
			err = give(max(from, 0), min(to, size-1))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) index(s *step, item jsonb.Value, in scope) (int, error) {
	defer r.drop(len(r.found))
	items, err := r.operand(s, item, in, false)
	if err != nil {
		return 0, err
	}
	if !isOneNumber(items) {
		return 0, fault(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is not a single numeric value")
	}
	whole, err := numberOf(items[0]).Trunc(0)
	n, fits := whole.Int64()
	if err != nil || !fits || n < math.MinInt32 || n > math.MaxInt32 {
		return 0, fault(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is out of integer range")
	}
	return int(n), nil
}

func (r *Runner) descend(s *step, item jsonb.Value, level int, in scope) (err error) {
	isLeaf := item.Type().IsScalar()
	if level >= s.levels[0] || level > 0 && isLeaf && s.levels == [2]int{lastLevel, lastLevel} {
		err = r.run(s.next, item, in)
	} else {
		err = r.charge(1)
	}
	for i := 0; err == nil && !isLeaf && level < s.levels[1] && i < item.Len(); i++ {
		_, value := item.Member(i)
		err = r.descend(s, value, level+1, in)
	}
	return err
}
