package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const (
	maxGroupingSets = 4096
	maxCubeElements = 12
	maxGroupingArgs = 31
)

// A groupingSet has the places of its keys among those of a block.
type groupingSet = []int

// groupingCall is GROUPING(…), whose result is the column id.
type groupingCall struct {
	id   int
	args []operand
}

// readGroupBy notes the keys of a block, and the sets of them that it is to be grouped by.
func (b binder) readGroupBy(stmt *pg.SelectStmt) {
	sets := []groupingSet{nil}
	for _, node := range stmt.GroupClause {
		sets = b.product(sets, b.groupingSets(node), locationOf(node))
	}
	for _, set := range sets {
		isSame := func(other groupingSet) bool { return len(other) == len(set) && len(without(set, other)) == 0 }
		if !stmt.GroupDistinct || !slices.ContainsFunc(b.block.groupingSets, isSame) {
			b.block.groupingSets = append(b.block.groupingSets, set)
		}
	}
}

func (t *translator) product(left, right []groupingSet, location int32) (sets []groupingSet) {
	if len(left)*len(right) > maxGroupingSets {
		t.fail(sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets).At(location))
	}
	for i := 0; i < len(left)*len(right) && !t.failed(); i++ {
		sets = append(sets, merged(left[i/len(right)], right[i%len(right)]))
		t.spend(len(sets[i]))
	}
	return sets
}

// groupingSets reads one item of GROUP BY.
func (b binder) groupingSets(node *pg.Node) (sets []groupingSet) {
	clause := node.GetGroupingSet()
	switch {
	case clause == nil:
		return []groupingSet{b.groupKeys(node)}
	case clause.Kind == pg.GroupingSetKind_GROUPING_SET_SETS:
		for _, inner := range clause.Content {
			sets = b.product(append(sets, b.groupingSets(inner)...), []groupingSet{nil}, clause.Location)
		}
		return sets
	case clause.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(clause.Content) > maxCubeElements:
		b.fail(sqlerr.New(sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements).At(clause.Location))
	}
	sets = []groupingSet{nil}
	for _, element := range clause.Content {
		if keys := b.groupKeys(element); clause.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE {
			sets = b.product(sets, []groupingSet{keys, nil}, clause.Location)
		} else if b.spend(len(sets)); !b.failed() {
			sets = slices.Insert(sets, 0, merged(sets[0], keys))
		}
	}
	return sets
}

// groupKeys reads an expression or a list in parentheses.
func (b binder) groupKeys(node *pg.Node) (set groupingSet) {
	if row := node.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, arg := range row.Args {
			set = merged(set, b.groupKeys(arg))
		}
		return set
	}
	k, key := b.block, b.groupKey(node)
	b.spend(len(k.keys))
	at := slices.IndexFunc(k.keys, key.Equal)
	if at < 0 {
		at, k.keys = len(k.keys), append(k.keys, key)
		b.checkWidth(len(k.keys))
	}
	return groupingSet{at}
}

// commonKeys lists the keys that are in every set.
func (k *block) commonKeys() []*expr.Expr {
	common := upTo(len(k.keys))
	for _, set := range k.groupingSets {
		common = shared(common, set)
	}
	return mapped(common, k.key)
}

func (k *block) key(at int) *expr.Expr { return k.keys[at] }

func (b binder) groupingCall(node *pg.GroupingFunc) *expr.Expr {
	switch {
	case b.allows&aggregates == 0 || b.allows&resampledColumns != 0:
		return b.invalid(sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in %s", b.clause).At(node.Location))
	case len(node.Args) > maxGroupingArgs:
		return b.invalid(sqlerr.New(sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1).At(node.Location))
	}
	k, args := b.block, mapped(node.Args, b.in("GROUPING", subqueries).bind)
	b.spend(len(k.groupings))
	for _, earlier := range k.groupings {
		if slices.EqualFunc(earlier.args, args, func(a, b operand) bool { return a.Equal(b.Expr) }) {
			return b.ref(earlier.id)
		}
	}
	id := b.newColumn("grouping", types.Int4.Type())
	k.groupings = append(k.groupings, groupingCall{id, args})
	return b.ref(id)
}

// groupingMask has a bit for each argument of a call, which is set if a grouping set leaves that out.
func (b binder) groupingMask(call groupingCall, set groupingSet) *expr.Expr {
	var mask int64
	for _, arg := range call.args {
		at := slices.IndexFunc(b.block.keys, arg.Equal)
		if at < 0 {
			b.fail(sqlerr.New(sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").At(arg.location))
		}
		if mask *= 2; !slices.Contains(set, at) {
			mask++
		}
	}
	return expr.NewConst(train.Int(types.Int4, mask))
}

// groupBySets is the union of one grouping for each set, in which the keys that it leaves out are NULL.
func (b binder) groupBySets(rows relation) computed {
	k := b.block
	if len(k.groupingSets) == 1 && len(k.groupings) == 0 {
		return b.group(rows, k.keys, k.calls, k.window)
	}
	if len(k.calls) == 0 {
		k.calls = append(k.calls, b.countRows(nil)) // so that the empty set has its row in a correlated subquery too
	}
	bounds, keys := lists.Partition(k.keys, func(key *expr.Expr) bool { return k.window != nil && k.window.isBound(key) })
	common, c := k.commonKeys(), b.compute(rows, slices.Concat(keys, callInputs(k.calls)))
	column := b.replaceComputed(c)
	calls := mapped(k.calls, func(each *call) *call { return each.restated(column) })
	out, passed := computed{idOf: map[*expr.Expr]int{}}, callIDs(calls)
	if k.window != nil {
		passed = append(passed, k.window.start, k.window.end)
	}
	for _, bound := range bounds {
		b.refuse(!slices.Contains(common, bound), "a bound of the window that only some grouping sets have", nowhere)
		out.idOf[bound] = bound.Index
	}
	for _, key := range keys {
		if out.idOf[key] = c.id(key); !slices.Contains(common, key) {
			out.idOf[key] = b.newColumn(b.columns[c.id(key)].name, key.Type)
		}
	}
	inputs, values := make([]relation, len(k.groupingSets)), make([][]*expr.Expr, len(k.groupingSets))
	for i, set := range k.groupingSets {
		if b.failed() {
			return c
		}
		chosen := mapped(set, k.key)
		inputs[i], values[i] = b.group(c.relation, mapped(chosen, column), calls, k.window).relation, b.refs(passed)
		for _, key := range keys {
			value := null(key.Type)
			if slices.Contains(chosen, key) {
				value = column(key)
			}
			values[i] = append(values[i], value)
		}
		values[i] = append(values[i], mapped(k.groupings, func(g groupingCall) *expr.Expr { return b.groupingMask(g, set) })...)
	}
	out.relation = b.union(slices.Concat(passed, mapped(keys, out.id), mapped(k.groupings, func(g groupingCall) int { return g.id })), inputs, values)
	return out
}
