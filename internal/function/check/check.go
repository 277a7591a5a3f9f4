// Package check holds rows to the CHECK constraints of a relation, a train at a time.
package check

import (
	"cmp"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// Constraint is a condition that no row may make false. One that makes it NULL passes.
type Constraint struct {
	Schema, Table, Name string
	Condition           *expr.Expr // over the relation's columns
	Varies              bool       // it depends on more than the row, for example on now()
}

// Program checks the rows of one relation. The zero value passes them all.
type Program struct {
	constraints []Constraint
	predicates  []*eval.Predicate
	env         *eval.Env
}

// Compile prepares some constraints, which may be none, to be checked in order.
func Compile(constraints []Constraint, env *eval.Env) (Program, error) {
	p := Program{constraints: constraints, env: env}
	for _, constraint := range constraints {
		predicate, err := eval.CompilePredicate(constraint.Condition, env)
		if err != nil {
			return Program{}, err
		}
		p.predicates = append(p.predicates, predicate)
	}
	return p, nil
}

// IsEmpty reports whether there is nothing to check.
func (p Program) IsEmpty() bool { return len(p.predicates) == 0 }

// Run gives the first error of each row that violates a constraint, or for which one cannot be computed, in order of row.
func (p Program) Run(rows *train.Train) (failures []eval.RowError) {
	var failed train.Bitmap
	for i, predicate := range p.predicates {
		_, violating, uncomputed := predicate.Split(rows)
		for _, failure := range uncomputed {
			if !failed.Has(failure.Row) {
				failures = append(failures, failure)
				failed.Add(failure.Row)
			}
		}
		for _, row := range violating {
			if row := int(row); !failed.Has(row) {
				failures = append(failures, eval.RowError{Row: row, Err: p.violation(p.constraints[i], rows, row)})
				failed.Add(row)
			}
		}
	}
	slices.SortFunc(failures, func(a, b eval.RowError) int { return cmp.Compare(a.Row, b.Row) })
	return failures
}

func (p Program) violation(c Constraint, rows *train.Train, row int) error {
	return c.Blame(sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, c.Table, c.Name).
		WithDetail("Failing row contains (%s).", rowformat.DescribeRow(rows, row, p.env.Zone)))
}

// Blame names the constraint in the fields of a new error.
func (c Constraint) Blame(err *sqlerr.Error) *sqlerr.Error {
	err.SchemaName, err.Table, err.Constraint = c.Schema, c.Table, c.Name
	return err
}
