package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/scalar"
)

// ConnectorPlan says how a source or a sink makes the rows that it writes.
type ConnectorPlan struct {
	Row   []*expr.Expr // for each column of the target, over the inputs
	Draws []Draw       // the inputs of a generator
	Slots []int        // the inputs of a sink, as columns of the log
	Uses  []uint64     // the routines that the expressions name
}

// Sink translates the copying of the columns that a sink's stream had when the sink was made.
func Sink(sink *catalog.Relation, env *Env) (*ConnectorPlan, error) {
	env.Defines = sink
	t, plan, from := newTranslation(env, fromHistory), &ConnectorPlan{}, env.Catalog.Lookup(sink.Connector.From)
	read := func(slot int) scalar.Operand {
		plan.Slots = append(plan.Slots, slot)
		return scalar.Synthetic(expr.NewColumn(len(plan.Slots)-1, from.StoredTypes()[slot]))
	}
	var values []scalar.Operand
	for _, name := range sink.Query.Columns[from.ID] {
		i := from.ColumnIndex(name)
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
		column, value := from.Columns[i], read(from.Slot(i))
		for _, slot := range column.Earlier { // where the stream's earlier queries stored it under other types
			value.Expr = &expr.Expr{Op: expr.Coalesce, Type: column.Type, Args: []*expr.Expr{value.Expr, t.assigner().assign(read(slot), column)}}
		}
		values = append(values, value)
	}
	if plan.Row = t.assigner().connectorRow(env.Catalog.Lookup(sink.Connector.Into), values); t.report.Failed() {
		return nil, t.report.Err()
	}
	return plan, nil
}

// connectorRow gives values to the first columns of a stream, and defaults to the rest.
func (a assigner) connectorRow(target *catalog.Relation, values []scalar.Operand) []*expr.Expr {
	if len(values) > len(target.Columns) {
		a.report.Fail(sqlerr.New(sqlerr.SyntaxError, `there are %d values for the %d columns of stream "%s"`, len(values), len(target.Columns), target.Name).
			At(values[len(target.Columns)].Location))
	}
	row := a.into(target, nil).row(values)
	for _, column := range target.Columns[min(len(values), len(row)):] {
		if column.NotNull && column.Default == "" {
			a.report.Fail(sqlerr.New(sqlerr.NotNullViolation, `column "%s" of stream "%s" would be given no value`, column.Name, target.Name).
				WithHint("Values go to a stream's columns in order. This one cannot be NULL, and has no default."))
		}
	}
	return row
}
