package predicate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// maxCases bounds the cases that come of multiplying out an AND of ORs.
const maxCases = 1 << 10

// Analyzer finds the ranges of an index outside which some tests cannot all be true.
type Analyzer struct {
	// Env lets it compute what stays the same throughout a statement, such as now(). If it is nil, only constants count.
	Env *eval.Env
}

// Cases gives those that cover the rows which pass some tests, and the tests that have narrowed them.
func (a Analyzer) Cases(index []graph.IndexKey, tests []*expr.Expr) (cases []graph.Case, used []*expr.Expr) {
	run := analysis{Analyzer: a, keys: index}
	return run.all(tests)
}

// Spans gives the set of values, ascending, that an expression has in the rows that pass some tests.
func (a Analyzer) Spans(value *expr.Expr, tests []*expr.Expr) graph.Spans {
	cases, _ := a.Cases([]graph.IndexKey{{Value: value}}, tests)
	return FirstKey(cases)
}

// FirstKey gives the values that the first key has in any of some cases.
func FirstKey(cases []graph.Case) graph.Spans {
	var spans []graph.Span
	for _, c := range cases {
		if c[0] == nil || len(cases) == 1 {
			return c[0]
		}
		spans = append(spans, c[0]...)
	}
	return keys.Unite(spans)
}

// analysis is one run of an Analyzer.
type analysis struct {
	Analyzer
	keys    []graph.IndexKey
	inexact bool // the cases may cover rows that do not pass
}

// all is Analyzer.Cases.
func (a *analysis) all(tests []*expr.Expr) (cases []graph.Case, used []*expr.Expr) {
	cases = []graph.Case{make(graph.Case, len(a.keys))}
	for _, test := range tests {
		some, known := a.cases(test)
		if !known || len(cases) > 1 && len(some) > 1 && len(cases)*len(some) > maxCases {
			a.inexact = true
			continue
		}
		cases, used = intersect(cases, some), append(used, test)
	}
	return cases, used
}

// cases reports whether a test says anything of the keys.
func (a *analysis) cases(test *expr.Expr) (_ []graph.Case, known bool) {
	switch test = inlined(test); test.Op {
	case expr.And:
		cases, used := a.all(test.Args)
		return cases, len(used) > 0
	case expr.Case:
		a.inexact = true
		return a.cases(alternatives(test))
	case expr.Or:
		var cases []graph.Case
		for _, arm := range test.Args {
			some, known := a.cases(arm)
			if !known {
				return nil, false
			}
			cases = append(cases, some...)
		}
		return a.merged(cases), true
	}
	for i, key := range a.keys {
		if set := a.spans(test, key); set != nil {
			c := make(graph.Case, len(a.keys))
			c[i] = set
			return []graph.Case{c}, true
		}
	}
	return nil, false
}

// alternatives gives an OR that is true whenever a CASE is. A comparison of rows is a CASE that goes on to the next
// field if coalesce(a <> b, true) is false, which is to say if a = b.
func alternatives(choice *expr.Expr) *expr.Expr {
	const mostEqualities = 32 // no index has more keys
	var arms, equal []*expr.Expr
	args := choice.Args
	for ; len(args) > 1; args = args[2:] {
		arms = append(arms, expr.Conjoin(append(slices.Clone(equal), args[1])))
		if when := args[0]; when.Op == expr.Coalesce && len(when.Args) == 2 && when.Args[0].Name == "<>" && when.Args[1].Value.Identical(train.Bool(true)) && len(equal) < mostEqualities {
			equal = append(equal, expr.NewCall("=", when.Type, when.Args[0].Args...))
		}
	}
	return expr.NewTest(expr.Or, append(arms, expr.Conjoin(append(equal, args[0])))...)
}

// merged makes one of all the cases that restrict the same single key.
func (a *analysis) merged(cases []graph.Case) (fewer []graph.Case) {
	single := make([][]graph.Span, len(a.keys))
	isSet := func(set graph.Spans) bool { return set != nil }
	for _, c := range cases {
		if i := slices.IndexFunc(c, isSet); i >= 0 && !slices.ContainsFunc(c[i+1:], isSet) {
			single[i] = append(single[i], c[i]...)
		} else {
			fewer = append(fewer, c)
		}
	}
	for i, spans := range single {
		if len(spans) > 0 {
			c := make(graph.Case, len(a.keys))
			c[i], fewer = keys.Unite(spans), append(fewer, c)
		}
	}
	return fewer
}

func intersect(these, those []graph.Case) (both []graph.Case) {
	for _, this := range these {
		for _, that := range those {
			c := make(graph.Case, len(this))
			for i := range c {
				c[i] = keys.Intersect(this[i], that[i])
			}
			if !slices.ContainsFunc(c, func(set graph.Spans) bool { return set != nil && len(set) == 0 }) {
				both = append(both, c)
			}
		}
	}
	return both
}

// inlined undoes a Let, as BETWEEN makes of an expression. It leaves those that are nested, which could grow without bound.
func inlined(e *expr.Expr) *expr.Expr {
	isLet := func(node *expr.Expr) bool { return node.Op == expr.Let }
	if !isLet(e) || e.Args[0].Any(isLet) || e.Args[1].Any(isLet) {
		return e
	}
	return e.Args[1].Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op == expr.Bound && node.Index == e.Index {
			return e.Args[0]
		}
		return nil
	})
}

// Implies reports whether a condition is sure to hold of every row that passes some tests.
func (a Analyzer) Implies(tests []*expr.Expr, goal *expr.Expr) bool {
	follows := func(part *expr.Expr) bool { return a.Implies(tests, part) }
	switch goal = inlined(goal); {
	case slices.ContainsFunc(tests, func(test *expr.Expr) bool { return Same(inlined(test), goal) }):
		return true
	case goal.Op == expr.Const:
		return !goal.Value.Null && goal.Value.Int != 0
	case goal.Op == expr.And:
		return !slices.ContainsFunc(goal.Args, func(part *expr.Expr) bool { return !follows(part) })
	case goal.Op == expr.Or && slices.ContainsFunc(goal.Args, follows):
		return true
	}
	subject := subjectOf(goal)
	run := analysis{Analyzer: a, keys: []graph.IndexKey{{Value: subject}}}
	cases, _ := run.all([]*expr.Expr{goal})
	have := a.Spans(subject, tests)
	return !run.inexact && have != nil && slices.Equal(keys.Intersect(have, FirstKey(cases)), have)
}

// subjectOf guesses what a condition is about.
func subjectOf(e *expr.Expr) *expr.Expr {
	switch {
	case e.Op == expr.Or || e.Op == expr.And || e.Op == expr.Not:
		return subjectOf(e.Args[0])
	case e.Op == expr.IsNull || e.Op == expr.In || e.Op == expr.IsDistinct || e.Op == expr.Call && mirrored[comparisonOf(e)] != "":
		if len(e.Args) > 1 && e.Args[0].Op == expr.Const {
			return e.Args[1]
		}
		return e.Args[0]
	}
	return e
}
