package table

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (a *alteration) addColumn(old *catalog.Relation, action sqlfront.Action) error {
	added := action.Column
	if err := claimColumns(a.Change, old, action); err != nil {
		return err
	}
	if old.ColumnIndex(added.Name) >= 0 {
		err := sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, added.Name, old.Name)
		if !action.MissingOk {
			return err
		}
		a.Notice(sqlerr.New(sqlerr.DuplicateColumn, "%s, skipping", err))
		return nil
	}
	if err := a.CheckWholeRowReaders(old); err != nil {
		return err
	}
	relation := old.Copy()
	if err := addColumns(a.Change, relation, []sqlfront.Column{added}); err != nil {
		return err
	}
	if err := setDefaults(a.Change, relation, added); err != nil {
		return err
	}
	if err := a.fill(relation, len(old.Columns)); err != nil {
		return err
	}
	a.constraints = append(a.constraints, added.Constraints...)
	if err := rebuild.Alter(a.Change, old, relation); err != nil {
		return err
	}
	sequence.Link(a.Change, relation.ID, added)
	return nil
}

// fill says what a new column has in the rows that are already stored. If that is the same for all, no row is touched.
func (a *alteration) fill(relation *catalog.Relation, i int) error {
	column, env := &relation.Columns[i], a.Environment()
	if column.IsGenerated() {
		return a.fillGenerated(relation, i)
	}
	env.Eval = new(*env.Eval)
	env.Eval.Now = cmp.Or(a.Caller().Started, env.Eval.Now)
	value, err := translate.Default(*column, env)
	switch {
	case err != nil:
		return err
	case translate.IsConstant(value):
		constant, err := eval.Constant(value, env.Eval)
		column.SetBackfill(constant)
		return err
	case relation.IsStream():
		return sqlerr.Unsupported("a default that is volatile or depends on the session, on a new column of a stream,").
			WithHint("Stored rows are never rewritten. Add the column without a default, and then set that.")
	}
	a.compute(relation, i, value)
	return nil
}

func (a *alteration) fillGenerated(relation *catalog.Relation, i int) error {
	if relation.Kind == catalog.Table {
		a.compute(relation, i, nil)
		return nil
	}
	columns, err := translate.Generated(relation, a.Catalog())
	if err == nil {
		a.derive(relation, i, columns[len(columns)-1].Value, relation)
	}
	return err
}

// compute has a column of a table computed for every row.
func (a *alteration) compute(table *catalog.Relation, column int, value *expr.Expr) {
	a.values[table.Number(column)], table.Columns[column].Filled = value, catalog.Uncommitted
}

// derive has a column of a stream computed whenever a row that lacks it is read. The value is over the columns of some definition.
func (a *alteration) derive(stream *catalog.Relation, column int, value *expr.Expr, over *catalog.Relation) {
	stream.Derive(catalog.Derivation{Slot: stream.Slot(column), Value: value.Renumber(over.Slot), TimeZone: a.Eval().Zone.Name(), Style: a.Eval().Style})
}
