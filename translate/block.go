package translate

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/routine"
)

// Block checks the definition of a function, an aggregate or a superbox. Its plan has no graph. The
// routine is nil for a superbox.
func Block(block *sqlfront.CreateBlock, env *Env) (*Plan, *catalog.Routine, error) {
	env.ToStore = true
	return checkBlock(block, env, func(t *translation, query *sqlfront.Query) resolve.Text { return t.library.Statement(query) })
}

// storedBlock checks that a stored function, aggregate or superbox still makes sense.
func storedBlock(stored *catalog.Relation, env *Env) (*Plan, error) {
	block, err := resolve.Parsed{}.Block(stored.Query)
	if err != nil {
		return nil, err
	}
	plan, routine, err := checkBlock(block, env, func(t *translation, query *sqlfront.Query) resolve.Text { return t.library.Stored(stored.Query, query) })
	if err == nil && routine != nil && routine.Result != stored.Routine.Result {
		err = sqlerr.New(sqlerr.InvalidFunctionDefinition, "its result type would change")
	}
	return plan, err
}

// checkBlock checks a definition, whose text open gives.
func checkBlock(block *sqlfront.CreateBlock, env *Env, open opener) (*Plan, *catalog.Routine, error) {
	if err := routine.CheckParameters(block.Parameters); err != nil {
		return nil, nil, err
	}
	if block.Kind == sqlfront.Superbox {
		plan, err := checkSuperbox(block, env, open)
		return plan, nil, err
	}
	t := newTranslation(env, fromHistory)
	defined := t.routines.Define(t.binder(open(t, block.Query)), block)
	return t.dependencies(), defined, t.report.Err()
}

// checkSuperbox translates a superbox over placeholder streams. Which columns carry time is known only at each
// use, so it passes if it does with streams that are ordered by a timestamp, by an integer, or by _time.
func checkSuperbox(block *sqlfront.CreateBlock, env *Env, open opener) (_ *Plan, first error) {
	if block.Query.HasClosingClause() {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, "a superbox cannot have EMIT CHANGES, SINCE or FOR").
			WithHint("Those clauses cover a whole statement. Write them in the query that uses the superbox.")
	}
	for _, ordersStream := range []func(types.Kind) bool{types.Kind.IsTimestamp, types.Kind.IsInteger, func(types.Kind) bool { return false }} {
		t := newTranslation(env, fromHistory)
		ids := t.queries.From().TrySuperbox(open(t, block.Query), block, ordersStream)
		if first = cmp.Or(first, t.report.Err()); !t.report.Failed() {
			plan := t.dependencies()
			plan.Columns = lists.Map(lists.Map(ids, t.plan.Columns.At), func(c *rel.Column) Column { return Column{Name: c.Name, Type: c.Type} })
			return plan, nil
		}
	}
	return nil, first
}
