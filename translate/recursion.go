package translate

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// mention is a place where a query names a relation.
type mention struct {
	location int32
	within   string // the construct, if any, that makes this no place for recursion
}

// mentionsOf searches a syntax tree for a name that has no schema.
func mentionsOf(name string, tree protoreflect.Message, within string) (found []mention) {
	forbids := map[protoreflect.Name]string{}
	switch n := tree.Interface().(type) {
	case *pg.RangeVar:
		if n.Relname == name && n.Schemaname == "" {
			return []mention{{n.Location, within}}
		}
	case *pg.SubLink:
		within = "a subquery"
	case *pg.JoinExpr:
		if n.Jointype == pg.JoinType_JOIN_RIGHT || n.Jointype == pg.JoinType_JOIN_FULL {
			forbids["larg"] = "an outer join"
		}
		if n.Jointype == pg.JoinType_JOIN_LEFT || n.Jointype == pg.JoinType_JOIN_FULL {
			forbids["rarg"] = "an outer join"
		}
	case *pg.SelectStmt:
		if slices.ContainsFunc(n.WithClause.GetCtes(), func(cte *pg.Node) bool { return cte.GetCommonTableExpr().Ctename == name }) {
			return nil
		}
		if word := setOperator(n); word != "UNION" && n.All {
			within = word
		} else if word == "EXCEPT" {
			forbids["rarg"] = word
		}
	}
	fields := tree.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Message() == nil || !tree.Has(field) {
			continue
		}
		inside := cmp.Or(forbids[field.Name()], within)
		if !field.IsList() {
			found = append(found, mentionsOf(name, tree.Get(field).Message(), inside)...)
			continue
		}
		for list, j := tree.Get(field).List(), 0; j < list.Len(); j++ {
			found = append(found, mentionsOf(name, list.Get(j).Message(), inside)...)
		}
	}
	return found
}

// isRecursive reports whether a query of WITH RECURSIVE reads itself, and checks that it may.
func (t *translator) isRecursive(cte *pg.CommonTableExpr, later []*pg.Node) bool {
	stmt := cte.Ctequery.GetSelectStmt()
	for _, node := range later {
		if t.spendBox(0); t.failed() {
			return false
		}
		for _, m := range mentionsOf(node.GetCommonTableExpr().Ctename, stmt.ProtoReflect(), "") {
			t.refuse(true, "a reference to a later query of WITH RECURSIVE", m.location)
		}
	}
	mentions := mentionsOf(cte.Ctename, stmt.ProtoReflect(), "")
	invalid := func(location int32, format string, args ...any) {
		t.fail(sqlerr.New(sqlerr.InvalidRecursion, format, args...).At(location))
	}
	if len(mentions) == 0 {
		return false
	} else if stmt.Op != pg.SetOperation_SETOP_UNION {
		invalid(cte.Location, "recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", cte.Ctename)
		return false
	}
	for i, m := range slices.Concat(mentionsOf(cte.Ctename, stmt.Larg.ProtoReflect(), "its non-recursive term"), mentions) {
		if m.within != "" {
			invalid(m.location, "recursive reference to query %q must not appear within %s", cte.Ctename, m.within)
		} else if i > 0 {
			invalid(m.location, "recursive reference to query %q must not appear more than once", cte.Ctename)
		}
	}
	t.refuse(len(stmt.SortClause) > 0 || stmt.LimitCount != nil || stmt.LimitOffset != nil || stmt.WithClause != nil,
		"ORDER BY, LIMIT, OFFSET or WITH over the whole of a recursive query", cte.Location)
	return !t.failed()
}

// recursion reads a query that isRecursive.
func (b binder) recursion(cte *pg.CommonTableExpr) relation {
	stmt := cte.Ctequery.GetSelectStmt()
	seed := b.materialize(b.renamed(b.query(stmt.Larg, b.scope), cte))
	own := mapped(seed.own(), func(id int) int { return b.newColumn(b.columns[id].name, b.columns[id].typ) })
	ids := slices.Concat(own, seed.outer)
	latest := b.emit(&graph.Feed{Columns: upTo(len(ids))}, ids, nil)
	latest.outer = seed.outer
	b.scope.ctes[cte.Ctename] = latest
	step := b.nextRound(b.query(stmt.Rarg, b.scope), latest, cte)
	b.refuse(len(step.outer) > len(seed.outer), "a recursive term that reads more of an enclosing query than the term before it", cte.Location)
	if b.failed() {
		return seed
	}
	spec, inputs := &graph.Loop{Args: [][]int{upTo(len(ids))}, Distinct: !stmt.All}, []relation{seed}
	output := b.emit(&graph.Output{}, ids, nil, step).port.Box
	for _, port := range cutOut(output, latest.port.Box) {
		inputs, spec.Args = append(inputs, relation{port: port, time: graph.None}), append(spec.Args, upTo(len(port.Box.Schema.Columns)))
	}
	spec.Step = graph.New(output)
	out := b.emit(spec, ids, nil, inputs...)
	if spec.Distinct {
		b.looksBack(out, "UNION without ALL")
	}
	if out.endless() {
		b.fail(sqlerr.Unsupported("WITH RECURSIVE over input that goes on changing").At(cte.Location).
			WithHint("It is available in a query that ends, over tables, materialized views and streams in schema history."))
	}
	return out
}

// nextRound gives the result of a recursive term the columns of the round before.
func (t *translator) nextRound(r result, latest relation, cte *pg.CommonTableExpr) relation {
	own := latest.own()
	if len(r.outputs) != len(own) {
		t.fail(sqlerr.New(sqlerr.SyntaxError, "each UNION query must have the same number of columns").At(cte.Location))
		return latest
	}
	exprs := mapped(upTo(len(own)), func(i int) *expr.Expr {
		pair, common := t.unify("UNION", []operand{unwritten(t.ref(own[i])), r.outputs[i].operand})
		if first := t.columns[own[i]].typ; common != first {
			t.fail(sqlerr.New(sqlerr.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				cte.Ctename, i+1, first, common).At(cte.Location).WithHint("Cast the output of the non-recursive term to the correct type."))
		}
		return pair[1]
	})
	in := t.provide(r.in, exprs...)
	outer := merged(latest.outer, in.outer)
	return t.mapTo(in, slices.Concat(own, outer), slices.Concat(exprs, t.refs(outer)))
}

// cutOut parts the boxes that depend on the latest round from the rest. It puts a Feed in place of each
// port that they read from those, and lists the ports.
func cutOut(output, latest *graph.Box) (ports []graph.Port) {
	depends, feeds := map[*graph.Box]bool{latest: true}, map[graph.Port]*graph.Box{}
	for _, box := range graph.New(output).Boxes {
		if box != output && !slices.ContainsFunc(box.Inputs, func(input graph.Port) bool { return depends[input.Box] }) {
			continue
		}
		depends[box] = true
		for i, input := range box.Inputs {
			if depends[input.Box] {
				continue
			}
			if feeds[input] == nil {
				ports = append(ports, input)
				schema := input.Box.Schema
				feeds[input] = &graph.Box{Spec: &graph.Feed{Input: len(ports), Columns: upTo(len(schema.Columns))}, Schema: schema}
			}
			box.Inputs[i] = graph.Port{Box: feeds[input]}
		}
	}
	return ports
}

// checkNoAggregates refuses them in the SELECT that reads the latest round of a recursion.
func (b binder) checkNoAggregates() {
	if k := b.block; len(k.calls) > 0 && slices.ContainsFunc(k.rows.own(), func(id int) bool { return b.columns[id].isRecursive }) {
		b.fail(sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term").At(k.calls[0].location))
	}
}
