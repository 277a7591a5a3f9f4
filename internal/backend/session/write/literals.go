package write

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// LiteralRows makes the rows of an INSERT of constants by parsing them straight into their columns.
// The rows are nil if the statement is not that simple, or has an error. It must then be planned, which
// also reports the error, so the two paths cannot disagree.
func (w *Writer) LiteralRows(insert *sqlfront.LiteralInsert, params *translate.Params) (target *catalog.Relation, rows *train.Train) {
	target, values := w.plainTarget(insert.Name), w.session.Settings.Current()
	arguments, bound := params.Values()
	if !bound || target == nil || target.Query != nil || target.Mirror != nil || !target.IsStored() {
		return nil, nil
	}
	var env *eval.Env // shared by all the defaults, and made only if there is one
	return target, translate.LiteralRows(insert, target, arguments, values.Zone, func(to *train.Vector, column catalog.Column, rows int) bool {
		if env == nil {
			env = new(w.session.Env.Evaluation())
		}
		return w.appendDefaults(to, target, column, rows, env)
	})
}

// plainTarget finds the user's relation that a name means, or gives nil if it could mean anything else.
func (w *Writer) plainTarget(name *pg.RangeVar) *catalog.Relation {
	definitions, path := w.session.Transactions.Catalog(), w.session.Transactions.Path()
	target := definitions.Find(path, name.Schemaname, name.Relname)
	if target == nil || name.Catalogname != "" || definitions.CheckSchema(path, name.Schemaname) != nil ||
		name.Schemaname == "" && definitions.Qualifier(path, target) != "" {
		return nil
	}
	return target
}

// mayInsert is asked before a sequence is drawn from, which a role that cannot insert must not cause.
func (w *Writer) mayInsert(target *catalog.Relation) bool {
	return w.session.Privileges.Check(target, access.Insert) == nil
}

// appendDefaults fills a column that the statement leaves out, and reports whether it could.
func (w *Writer) appendDefaults(to *train.Vector, target *catalog.Relation, column catalog.Column, rows int, env *eval.Env) bool {
	value, err := translate.Default(column, w.session.Env.Translation(nil))
	if _, needs := builtin.NeedsMoreThanSequences(value); err != nil || needs || value.Any(builtin.UsesSequence) && !w.mayInsert(target) {
		return false
	}
	program, err := eval.Compile([]*expr.Expr{value}, env)
	for done := 0; done < rows && err == nil; done += train.TargetRows {
		var t *train.Train
		if t, err = compute(program, &train.Train{Len: min(rows-done, train.TargetRows)}); err == nil {
			err = w.session.Memory.Take(len(t.Columns[0].Bytes), "the default values")
		}
		if err == nil {
			to.AppendRange(t.Columns[0], 0, t.Len)
		}
	}
	return err == nil
}
