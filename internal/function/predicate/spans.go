package predicate

import (
	"strings"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// mirrored has each comparison as it reads with its operands exchanged.
var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// Mirrored gives "" for an operator that is not a comparison.
func Mirrored(op string) string { return mirrored[op] }

// comparisonOf gives the operator of a call, without any ANY.
func comparisonOf(call *expr.Expr) string {
	if op, all, quantified := call.Quantifier(); quantified && !all {
		return op
	}
	return call.Name
}

// spans gives the values of a key for which a test with no AND or OR may be true, or nil if it cannot tell.
func (a *analysis) spans(test *expr.Expr, key graph.IndexKey) graph.Spans {
	direction, args := keys.DirectionOf(key), test.Args
	switch {
	case test.Type.Kind == types.Bool && Same(test, key.Value):
		return a.compared(key, "=", train.Bool(true))
	case test.Op == expr.Not:
		return a.negated(args[0], key)
	case test.Op == expr.IsNull && IsKey(args[0], key.Value) && args[0].Type.Kind != types.Record:
		return graph.Spans{direction.Null()}
	case test.Op == expr.In && follows(args[0], key.Value):
		values := make([]train.Value, len(args)-1)
		for i, arg := range args[1:] {
			var known bool
			if values[i], known = a.constant(arg); !known {
				return nil
			}
		}
		return a.compared(key, "=", values...)
	case test.Op == expr.Call && len(args) == 2:
		return a.called(test, key)
	}
	return nil
}

// negated is spans for the opposite of a test.
func (a *analysis) negated(test *expr.Expr, key graph.IndexKey) graph.Spans {
	switch {
	case Same(test, key.Value):
		return a.compared(key, "=", train.Bool(false))
	case test.Op == expr.IsNull && IsKey(test.Args[0], key.Value):
		return graph.Spans{keys.NotNull()}
	case test.Op == expr.IsDistinct && IsKey(test.Args[0], key.Value):
		if value, known := a.constant(test.Args[1]); known && value.Null {
			return graph.Spans{keys.DirectionOf(key).Null()}
		} else if known {
			return a.compared(key, "=", value)
		}
	}
	return nil
}

// called is spans for an operator.
func (a *analysis) called(call *expr.Expr, key graph.IndexKey) graph.Spans {
	op, operand, other := comparisonOf(call), call.Args[0], call.Args[1]
	isAny := op != call.Name
	if !isAny && mirrored[op] != "" && !follows(operand, key.Value) {
		op, operand, other = mirrored[op], other, operand
	}
	isPattern := !isAny && (op == "~~" || op == "^@" || op == "starts_with") && key.Value.Type.IsString()
	if mirrored[op] == "" && !isPattern || !follows(operand, key.Value) {
		return nil
	}
	value, known := a.constant(other)
	switch {
	case !known:
		return nil
	case value.Null:
		return graph.Spans{}
	case isAny:
		return a.compared(key, op, elementsOf(value)...)
	case !isPattern:
		return a.compared(key, op, value)
	case op == "~~":
		value.Text = literalPrefix(value.Text)
	}
	if a.inexact = true; value.Text == "" {
		return nil
	}
	return graph.Spans{keys.DirectionOf(key).StartingWith(value.Text)}
}

// compared gives the values of a key that compare in some way with any of some others.
func (a *analysis) compared(key graph.IndexKey, op string, values ...train.Value) graph.Spans {
	direction, spans := keys.DirectionOf(key), []graph.Span{}
	if op != "=" && op != "<>" && !keys.Sorts(key.Value.Type) {
		return nil
	}
	for _, value := range values {
		switch {
		case value.Null:
		case !SameKeys(value.Type, key.Value.Type):
			low, high, ok := a.enclose(value, key.Value.Type)
			if a.inexact = true; !ok || op == "<>" {
				return nil
			}
			spans = append(spans, around(direction, op, low, high)...)
		case op == "<>":
			spans = append(spans, direction.Compared("<", direction.Key(value)), direction.Compared(">", direction.Key(value)))
		default:
			spans = append(spans, direction.Compared(op, direction.Key(value)))
		}
	}
	return keys.Unite(spans)
}

// around covers a comparison with a value that is only known to lie between two others.
func around(direction keys.Direction, op string, low, high train.Value) graph.Spans {
	from, to := graph.Spans{direction.Compared(">=", direction.Key(low))}, graph.Spans{direction.Compared("<=", direction.Key(high))}
	switch {
	case op[0] == '>':
		return from
	case op[0] == '<':
		return to
	case low.Int == high.Int:
		return graph.Spans{keys.Only(direction.Key(low))}
	}
	return keys.Intersect(from, to)
}

// constant computes an expression that is the same for all the rows of a statement.
func (a Analyzer) constant(e *expr.Expr) (_ train.Value, known bool) {
	varies := func(node *expr.Expr) bool {
		return node.Op == expr.Column || node.Op == expr.Param || builtin.NodeVolatility(node) == builtin.Volatile
	}
	if e.Op != expr.Const && (a.Env == nil || e.Any(varies)) {
		return train.Value{}, false
	}
	value, err := eval.Constant(e, a.Env)
	return value, err == nil // the rows that evaluate it get the error
}

func elementsOf(list train.Value) []train.Value {
	elements := train.NewVector(list.Type.Element())
	array.Unpack(elements, []byte(list.Text))
	values := make([]train.Value, elements.Len())
	for i := range values {
		values[i] = elements.Value(i)
	}
	return values
}

// literalPrefix is what every string that is LIKE a pattern begins with.
func literalPrefix(pattern string) string {
	var prefix strings.Builder
	for i := 0; i < len(pattern) && pattern[i] != '%' && pattern[i] != '_'; i++ {
		if pattern[i] == '\\' {
			i++
		}
		prefix.WriteString(pattern[i:min(i+1, len(pattern))])
	}
	return prefix.String()
}
