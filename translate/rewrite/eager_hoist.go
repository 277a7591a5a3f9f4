package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// An early expression also sees the rows that the joins will drop, so it must not raise an error. It gives NULL
// instead, and the rows on which it failed go into groups of their own, keyed by the columns that it read. If such a
// group gets through the joins, the expression is evaluated again on those columns, and raises its error then.

// maxHoisted bounds the nodes of an early expression, into which several Maps may have been inlined.
const maxHoisted = 1 << 10

// hoisting is what an eagerPlan knows about the expressions that it can evaluate early.
type hoisting struct {
	early      map[int]*expr.Expr // the variables that depend only on the stream, as expressions over it
	computed   map[int]*expr.Expr // the other variables that a Map computes, as expressions over variables
	equated    map[int]*expr.Expr // the variables that an inner join equates with an expression over the stream
	alwaysTrue []*expr.Expr       // tests over the stream that are true for every row that gets through the spine

	fallible     []*expr.Expr // the early expressions that can fail
	failed       int          // the variable that is true if one of them has failed; set only if there are any
	failedInputs []earlyKey   // the columns that they read, which are NULL unless one has failed
}

func (s *eagerPlan) findEarly() {
	s.early, s.computed, s.equated = map[int]*expr.Expr{}, map[int]*expr.Expr{}, map[int]*expr.Expr{}
	for variable := range s.width() {
		s.early[variable] = s.ref(variable)
	}
	for _, step := range s.steps {
		if !graph.Is[*graph.Map](step.box) {
			continue
		}
		for i, variable := range step.adds {
			if value := s.hoist(step.exprs[i], step.padded); value != nil {
				s.early[variable] = value
			} else {
				s.computed[variable] = step.exprs[i]
			}
		}
	}
}

// hoist rewrites an expression over the columns of the stream, or returns nil if it cannot be evaluated early. padded
// says that an outer join may have put NULLs in place of the stream's row. Early values are NULL there too, so only an
// expression that is NULL for NULL inputs can be hoisted.
func (s *eagerPlan) hoist(e *expr.Expr, padded bool) *expr.Expr {
	nodes := 0
	isTooBig := func(*expr.Expr) bool { nodes++; return nodes > maxHoisted }
	isLate := e.Any(func(node *expr.Expr) bool {
		if node.Op == expr.Column {
			return s.early[node.Index] == nil || s.early[node.Index].Any(isTooBig)
		}
		return isTooBig(node) || node.Op == expr.Param || node.Type.Kind == types.Record
	})
	if e.Op == expr.Column {
		return s.early[e.Index]
	}
	if isLate || scalar.IsVolatile(e) || builtin.ReadsClock(e) || needsLet(e, nil) || padded && !isStrict(e) || !s.MayEvaluateEarly(e, s.box.Barrier) {
		return nil
	}
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return s.early[node.Index]
	})
}

// needsLet reports whether an expression uses a value bound by a Let outside it. inside lists the Lets within it that
// have been passed so far.
func needsLet(e *expr.Expr, inside []int) bool {
	if e.Op == expr.Let {
		inside = append(slices.Clip(inside), e.Index)
	}
	return e.Op == expr.Bound && !slices.Contains(inside, e.Index) ||
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return needsLet(arg, inside) })
}

// isStrict reports whether an expression is sure to be NULL if all its columns are.
func isStrict(e *expr.Expr) bool {
	passesNull := e.Op == expr.Cast || e.Op == expr.Assign || e.Op == expr.Not || e.Op == expr.Call && builtin.IsStrict(e)
	return e.Op == expr.Column || passesNull && slices.ContainsFunc(e.Args, isStrict)
}

// late rewrites an expression to read the partial aggregate. Its largest early subexpressions become keys.
func (s *eagerPlan) late(e *expr.Expr, padded bool) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		value := s.hoist(node, padded)
		if value == nil || len(node.Columns()) == 0 {
			return nil
		}
		if value.Type.HasSpellings() {
			s.key(cast(value, types.Text.Type())) // 1.0 and 1.00 are one key, and may give different results
		}
		return s.key(value)
	})
}

// lateKey is late for a variable that is only compared for equality.
func (s *eagerPlan) lateKey(variable *expr.Expr, padded bool) *expr.Expr {
	if value := s.hoist(variable, padded); value != nil {
		return s.key(value)
	}
	return variable
}

// key makes an early expression a key of the partial aggregate, and returns an expression for its value after that.
func (s *eagerPlan) key(value *expr.Expr) *expr.Expr {
	at := slices.IndexFunc(s.keys, func(key earlyKey) bool { return key.value.Equal(value) })
	if at < 0 {
		at, s.keys = len(s.keys), append(s.keys, earlyKey{value, s.newVariable(s.keyColumnFor(value))})
	}
	key := s.ref(s.keys[at].variable)
	if !predicate.MayFail(value) {
		return key
	}
	again := s.reevaluated(value)
	return expr.NewCase(s.ref(s.failed), again, key)
}

// nullOnError wraps an early expression that can fail, so that it gives NULL instead.
func (s *eagerPlan) nullOnError(value *expr.Expr) *expr.Expr {
	if !predicate.MayFail(value) {
		return value
	}
	return expr.NewTry(value)
}

// reevaluated records that an early expression can fail, and returns a copy that reads failedInputs. Evaluating the
// copy after the joins raises the error.
func (s *eagerPlan) reevaluated(value *expr.Expr) *expr.Expr {
	if len(s.fallible) == 0 {
		s.failed = s.newVariable(graph.Column{Name: "failed", Type: types.Bool.Type()})
	}
	if !slices.ContainsFunc(s.fallible, value.Equal) {
		s.fallible = append(s.fallible, value)
	}
	return value.Renumber(func(column int) int {
		at := slices.IndexFunc(s.failedInputs, func(w earlyKey) bool { return w.value.Index == column })
		if at < 0 {
			at, s.failedInputs = len(s.failedInputs), append(s.failedInputs, earlyKey{s.ref(column), s.newVariable(s.keyColumnFor(s.ref(column)))})
		}
		return s.failedInputs[at].variable
	})
}

// checked wraps a partial result so that reading it raises the error of any of its inputs that failed early.
func (s *eagerPlan) checked(result *expr.Expr, inputs []*expr.Expr) *expr.Expr {
	var check *expr.Expr
	for _, value := range inputs {
		switch {
		case !predicate.MayFail(value):
		case check == nil:
			check = scalar.IsNull(s.reevaluated(value))
		default:
			check = expr.NewTest(expr.IsDistinct, check, scalar.IsNull(s.reevaluated(value))) // unlike AND, it evaluates both sides
		}
	}
	if check == nil {
		return result
	}
	return expr.NewCase(s.ref(s.failed), expr.NewCase(check, result, result), result)
}

// failureKeys returns the extra keys that put the rows on which an early expression fails in groups of their own.
func (s *eagerPlan) failureKeys() []earlyKey {
	if len(s.fallible) == 0 {
		return nil
	}
	failed := expr.NewTest(expr.Or, lists.Map(s.fallible, func(value *expr.Expr) *expr.Expr {
		return expr.NewTest(expr.And, scalar.IsNull(expr.NewTry(value)), scalar.IsNull(expr.NewTry(scalar.IsNull(value))))
	})...)
	if len(failed.Args) == 1 {
		failed = failed.Args[0]
	}
	keys := []earlyKey{{failed, s.failed}}
	for _, w := range s.failedInputs {
		keys = append(keys, earlyKey{expr.NewCase(failed, w.value, scalar.Null(w.value.Type)), w.variable})
	}
	return keys
}
