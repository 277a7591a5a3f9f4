package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/value/types"
)

// An early expression sees rows that the joins will drop, so it must not fail. It gives NULL instead, and
// the rows on which it would have failed are grouped apart, by the columns that it read. If such a group gets
// through the joins, the expression is evaluated on those columns once more, and raises its error there.

// maxHoisted bounds the nodes of an early expression, which may be made of several Maps.
const maxHoisted = 1 << 10

// hoisting is what a split knows of the expressions that it can evaluate early.
type hoisting struct {
	early    map[int]*expr.Expr // over the stream, for each variable that depends on nothing else
	computed map[int]*expr.Expr // over variables, for the others that a Map computes
	equated  map[int]*expr.Expr // over the stream, for each variable that an inner join has as a key
	constant []*expr.Expr       // over the stream: conditions that hold for each row that gets through

	risky     []*expr.Expr // the early expressions that can fail
	failed    int          // the variable which says that one has, if there are any
	witnesses []earlyKey   // the columns that they read, which are NULL unless one has failed
}

func (s *split) findEarly() {
	s.early, s.computed, s.equated = map[int]*expr.Expr{}, map[int]*expr.Expr{}, map[int]*expr.Expr{}
	for variable := range s.width() {
		s.early[variable] = s.ref(variable)
	}
	for _, step := range s.steps {
		if !graph.Is[*graph.Map](step.box) {
			continue
		}
		for i, variable := range step.adds {
			if value := s.hoist(step.reads[i], step.padded); value != nil {
				s.early[variable] = value
			} else {
				s.computed[variable] = step.reads[i]
			}
		}
	}
}

// hoist restates an expression over the stream, or gives nil if it cannot be evaluated early. Where the
// stream has been padded, an early value is NULL, so only an expression that would be NULL too can be one.
func (s *split) hoist(e *expr.Expr, padded bool) *expr.Expr {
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
	if isLate || isVolatile(e) || builtin.ReadsClock(e) || needsLet(e, nil) || padded && !isStrict(e) || !s.Admits(e, s.box.Barrier) {
		return nil
	}
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return s.early[node.Index]
	})
}

// needsLet reports whether an expression refers to a Let around it, other than the given ones.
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

// late restates an expression so that it reads the partial aggregate: its largest early parts become keys.
func (s *split) late(e *expr.Expr, padded bool) *expr.Expr {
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
func (s *split) lateKey(variable *expr.Expr, padded bool) *expr.Expr {
	if value := s.hoist(variable, padded); value != nil {
		return s.key(value)
	}
	return variable
}

// key groups the stream by an early expression, and gives its value after the partial aggregate.
func (s *split) key(value *expr.Expr) *expr.Expr {
	at := slices.IndexFunc(s.keys, func(key earlyKey) bool { return key.value.Equal(value) })
	if at < 0 {
		at, s.keys = len(s.keys), append(s.keys, earlyKey{value, s.newVariable(s.keyColumnFor(value))})
	}
	key := s.ref(s.keys[at].variable)
	if !predicate.MayFail(value) {
		return key
	}
	again := s.again(value)
	return expr.NewCase(s.ref(s.failed), again, key)
}

// tried is an early expression as it is evaluated.
func (s *split) tried(value *expr.Expr) *expr.Expr {
	if !predicate.MayFail(value) {
		return value
	}
	return expr.NewTry(value)
}

// again notes that an early expression can fail, and restates it over the witnesses.
func (s *split) again(value *expr.Expr) *expr.Expr {
	if len(s.risky) == 0 {
		s.failed = s.newVariable(graph.Column{Name: "failed", Type: types.Bool.Type()})
	}
	if !slices.ContainsFunc(s.risky, value.Equal) {
		s.risky = append(s.risky, value)
	}
	return value.Renumber(func(column int) int {
		at := slices.IndexFunc(s.witnesses, func(w earlyKey) bool { return w.value.Index == column })
		if at < 0 {
			at, s.witnesses = len(s.witnesses), append(s.witnesses, earlyKey{s.ref(column), s.newVariable(s.keyColumnFor(s.ref(column)))})
		}
		return s.witnesses[at].variable
	})
}

// checked is a partial result that raises the errors of the early expressions from which it was made.
func (s *split) checked(result *expr.Expr, inputs []*expr.Expr) *expr.Expr {
	var check *expr.Expr
	for _, value := range inputs {
		switch {
		case !predicate.MayFail(value):
		case check == nil:
			check = isNull(s.again(value))
		default:
			check = expr.NewTest(expr.IsDistinct, check, isNull(s.again(value))) // unlike AND, it evaluates both sides
		}
	}
	if check == nil {
		return result
	}
	return expr.NewCase(s.ref(s.failed), expr.NewCase(check, result, result), result)
}

// failureKeys are the further keys that keep apart the rows on which an early expression fails.
func (s *split) failureKeys() []earlyKey {
	if len(s.risky) == 0 {
		return nil
	}
	failed := expr.NewTest(expr.Or, lists.Map(s.risky, func(value *expr.Expr) *expr.Expr {
		return expr.NewTest(expr.And, isNull(expr.NewTry(value)), isNull(expr.NewTry(isNull(value))))
	})...)
	if len(failed.Args) == 1 {
		failed = failed.Args[0]
	}
	keys := []earlyKey{{failed, s.failed}}
	for _, w := range s.witnesses {
		keys = append(keys, earlyKey{expr.NewCase(failed, w.value, null(w.value.Type)), w.variable})
	}
	return keys
}
