package write

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// translatedGeneration is the generated columns of the relation that was last written to. It saves a small INSERT from
// parsing their expressions.
type translatedGeneration struct {
	catalog *catalog.Snapshot
	target  *catalog.Relation
	columns []generated.Column
}

// generation compiles a target's generated columns for one statement.
func (w *Writer) generation(target *catalog.Relation) (generated.Program, error) {
	if !target.HasGenerated() {
		return generated.Program{}, nil
	}
	if among := w.session.Transactions.Catalog(); w.translated.catalog != among || w.translated.target != target {
		columns, err := translate.Generated(target, among)
		if err != nil {
			return generated.Program{}, err
		}
		w.translated = translatedGeneration{among, target, columns}
	}
	return generated.Compile(w.translated.columns, w.session.Env.Evaluation().Supervisor)
}

// generate gives rows their generated columns, and fails if any row does.
func generate(program generated.Program, rows *train.Train) (*train.Train, error) {
	whole, failures := program.Run(rows)
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	return whole, nil
}

// columnsWithGenerated gives the columns of a COPY that keeps the values of generated columns. Only a superuser may vouch for
// those, which a function that has since been replaced may have computed.
func (w *Writer) columnsWithGenerated(target *catalog.Relation, names []string) ([]int, error) {
	if !w.session.Transactions.Policy().IsSuperuser(w.session.Env.Role()) {
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser to COPY the values of generated columns")
	}
	if names != nil && !slices.EqualFunc(names, target.Columns, func(name string, c catalog.Column) bool { return name == c.Name }) {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, `a COPY of generated columns must have all the columns of "%s", in order`, target.Name)
	}
	return lists.UpTo[int](len(target.Columns)), nil
}
