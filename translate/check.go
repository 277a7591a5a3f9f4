package translate

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/check"
	"aurora-sql/sqlfront"
)

// Checks translates the CHECK constraints of a relation, in the order in which PostgreSQL tries them: by name.
func Checks(relation *catalog.Relation, env *Env) (list []check.Constraint, _ error) {
	for _, part := range env.Catalog.PartsOfKind(relation, catalog.Check) {
		constraint, err := Check(relation, part, env)
		if err != nil {
			return nil, err
		}
		list = append(list, constraint)
	}
	slices.SortFunc(list, func(a, b check.Constraint) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

// Check translates one CHECK constraint of a relation.
func Check(relation, part *catalog.Relation, env *Env) (check.Constraint, error) {
	condition, err := StoredRow(relation, part.Check.Condition, CheckClause, env)
	if err != nil {
		return check.Constraint{}, err
	}
	return check.Constraint{
		Schema: relation.Schema, Table: relation.Name, Name: part.Name, Condition: condition, Varies: builtin.VolatilityOf(condition) != builtin.Immutable,
	}, nil
}

// StoredRows plans the reading of all that a table or a stream holds, by DDL, which needs no privilege for that.
func StoredRows(relation *catalog.Relation, env *Env) (*Plan, error) {
	name := sqlfront.QuoteName(relation.Schema, relation.Name)
	if relation.IsStream() {
		name = catalog.HistorySchema + "." + name
	}
	query, err := sqlfront.ParseQuery("TABLE " + name)
	if err != nil {
		return nil, err
	}
	plan, err := Query(query, env)
	if err == nil {
		plan.Uses = nil
	}
	return plan, err
}
