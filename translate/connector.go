package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/check"
	"aurora-sql/internal/function/generated"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
)

// ConnectorPlan says how a source or a sink makes the rows that it writes.
type ConnectorPlan struct {
	Row       []*expr.Expr       // for each column of the target, over the inputs
	Generated []generated.Column // the columns of the target that are then computed from the others
	Checks    []check.Constraint // those of the target
	Filter    *expr.Expr         // a source's WHERE, or nil
	Inputs    []Input            // of a source of messages
	Draws     []Draw             // the inputs of a generator
	Slots     []int              // the inputs of a sink, as columns of the log
	Bindings                     // of a source's SELECT
}

// Sink translates the copying of the columns that a sink has named, or else that its relation had when the sink was made.
func Sink(sink *catalog.Relation, env *Env) (*ConnectorPlan, error) {
	env.Defines = sink
	t, plan, from := newTranslation(env, fromHistory), &ConnectorPlan{}, env.Catalog.ByID(sink.Connector.From)
	read := func(slot int) scalar.Operand {
		plan.Slots = append(plan.Slots, slot)
		return scalar.Synthetic(expr.NewColumn(len(plan.Slots)-1, from.StoredTypes()[slot]))
	}
	var values []scalar.Operand
	for _, seen := range sink.Query.Seen[from.ID] {
		i := from.ColumnWithID(seen.ID)
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, seen.Name)
		}
		column, value := from.Columns[i], read(from.Slot(i))
		for _, slot := range column.Earlier { // where the stream's earlier queries stored it under other types
			value.Expr = &expr.Expr{Op: expr.Coalesce, Type: column.Type, Args: []*expr.Expr{value.Expr, t.assigner().assign(read(slot), column)}}
		}
		values = append(values, value)
	}
	if into := env.Catalog.ByID(sink.Connector.Into); into != nil {
		plan.Row = t.assigner().connectorRow(into, values)
	} else {
		plan.Row = lists.Map(values, func(value scalar.Operand) *expr.Expr { return value.Expr })
	}
	if t.report.Failed() {
		return nil, t.report.Err()
	}
	return plan, nil
}

// connectorQuery gives the text of a source's SELECT. If query is nil it takes the stored one.
func (t *translation) connectorQuery(source *catalog.Relation, query *sqlfront.Query) resolve.Text {
	if query == nil {
		return t.library.StoredQuery(source.Query)
	}
	return t.library.Statement(query)
}

func hasOnlyListAndWhere(query *sqlfront.Query) bool {
	s := query.Select
	clauses := len(s.FromClause) + len(s.GroupClause) + len(s.WindowClause) + len(s.SortClause) + len(s.DistinctClause) +
		len(s.ValuesLists) + len(s.LockingClause)
	return clauses == 0 && s.Op == pg.SetOperation_SETOP_NONE && s.WithClause == nil && s.IntoClause == nil &&
		s.HavingClause == nil && s.LimitCount == nil && s.LimitOffset == nil && !query.HasClosingClause() && query.Window(s) == nil
}

// connectorRow gives values to the first columns of a relation that are not generated, and defaults to the rest.
func (a assigner) connectorRow(target *catalog.Relation, values []scalar.Operand) []*expr.Expr {
	into := a.into(target, nil)
	into.overriding = pg.OverridingKind_OVERRIDING_SYSTEM_VALUE // as in COPY
	if into.columns = target.Writable(); len(values) > len(into.columns) {
		err := sqlerr.New(sqlerr.SyntaxError, `there are %d values for the %d columns of %s "%s"`, len(values), len(into.columns), target.Kind, target.Name).
			At(values[len(into.columns)].Location)
		if target.HasGenerated() {
			err = err.WithHint("Generated columns take no value.")
		}
		a.report.Fail(err)
	}
	row := into.row(values)
	for _, i := range into.columns[min(len(values), len(into.columns)):] {
		if column := target.Columns[i]; column.NotNull && !column.HasDefault() {
			a.report.Fail(sqlerr.New(sqlerr.NotNullViolation, `column "%s" of %s "%s" would be given no value`, column.Name, target.Kind, target.Name).
				WithHint("Values go to a %s's columns in order. This one cannot be NULL, and has no default.", target.Kind))
		}
	}
	return row
}
