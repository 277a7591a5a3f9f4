package constraint

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (a adder) addCheck(written sqlfront.Constraint) error {
	table := a.table()
	condition, bindings, err := translate.BindRow(table, written.RawExpr, translate.CheckClause, a.Environment())
	if err != nil {
		return err
	}
	read := condition.Columns()
	if len(read) > 0 && read[len(read)-1] >= len(table.Columns) {
		return sqlerr.New(sqlerr.InvalidColumnReference, `system column "%s" reference in check constraint is invalid`, catalog.CommitTimeName).
			At(written.Location).WithHint("A row is checked before its commit has a time. Compare with now() instead.")
	}
	var named []string
	if len(read) == 1 {
		named = []string{table.Columns[read[0]].Name}
	}
	check, err := a.newConstraint(catalog.Check, written.Conname, named, "check")
	if err != nil {
		return err
	}
	check.Check = &catalog.CheckDefinition{
		Condition: a.StoredText(written.Text, bindings), NotValid: written.SkipValidation && a.mayHaveRows, NoInherit: written.IsNoInherit,
	}
	a.Lock(table, lock.AccessExclusive)
	a.stageConstraint(check)
	return a.checkWriters(table)
}
