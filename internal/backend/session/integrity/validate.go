package integrity

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/check"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// Validator gives a function that holds stored rows, with all their columns, to a check, a foreign key, or the NOT NULL of a
// primary key.
func (e *Enforcer) Validator(ctx context.Context, constraint *catalog.Relation) (func(*train.Train) error, error) {
	table := e.session.Transactions.Catalog().ByID(constraint.Of)
	switch constraint.Kind {
	case catalog.Check:
		return e.checkValidator(table, constraint)
	case catalog.ForeignKey:
		return func(rows *train.Train) error {
			defer e.session.Memory.ReleaseTo(e.session.Memory.Mark())
			// It need not lock the parents, since whoever removes one from now on looks for children.
			return e.enforce(ctx, constraint, nil, func(l *link) error { return l.checkGained(ctx, l.keysOfChildren(rows), false) })
		}, nil
	default:
		return func(rows *train.Train) error {
			for _, i := range table.AllNumbered(constraint.Index.KeyColumns()) {
				if err := layout.RefuseNulls(rows.Columns[i], rows.Len, table, table.Columns[i].Name); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}

func (e *Enforcer) checkValidator(table, constraint *catalog.Relation) (func(*train.Train) error, error) {
	translated, err := translate.Check(table, constraint, e.session.Env.Translation(nil))
	if err != nil {
		return nil, err
	}
	program, err := check.Compile([]check.Constraint{translated}, new(e.session.Env.Evaluation()))
	return func(rows *train.Train) error {
		failures := program.Run(rows)
		if len(failures) == 0 {
			return nil
		} else if !sqlerr.Is(failures[0].Err, sqlerr.CheckViolation) {
			return failures[0].Err
		}
		return translated.Blame(sqlerr.New(sqlerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, constraint.Name, table.Name))
	}, err
}
