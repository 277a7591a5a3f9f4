package constraint

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Retyped makes sure that the indexes and the constraints of some columns suit the types that have been staged for them, and has
// their new values validated. before is the relation with its old types.
func Retyped(c *staging.Change, before *catalog.Relation, numbers []int) error {
	r := retyping{c, before, c.Catalog().ByID(before.ID)}
	var parts []*catalog.Relation
	for _, number := range numbers {
		refers := func(key *catalog.Relation) bool { return slices.Contains(key.ForeignKey.ParentColumns, number) }
		parts = lists.Union(parts, involving(c.Catalog(), r.table, number))
		parts = lists.Union(parts, lists.Filter(c.Catalog().References(r.table), refers))
	}
	indexes, constraints := lists.Partition(parts, func(part *catalog.Relation) bool { return part.Kind == catalog.Index })
	for _, part := range append(indexes, constraints...) {
		follow := r.foreignKey
		switch part.Kind {
		case catalog.Index:
			follow = r.index
		case catalog.Check:
			follow = r.check
		}
		if err := follow(copyPart(part)); err != nil {
			return err
		}
		// The history of a stream may have outlived the rows that it referred to.
		if isHistory := part.Kind == catalog.ForeignKey && c.Catalog().ByID(part.Of).IsStream(); part.IsConstraint() && part.IsValid() && !isHistory {
			validate(c, part)
		}
	}
	return nil
}

type retyping struct {
	*staging.Change
	before, table *catalog.Relation
}

func (r retyping) index(index *catalog.Relation) (err error) {
	x := index.Index
	for i, key := range x.Keys {
		if x.Keys[i].Expression, err = r.keepTypes(key.Expression, translate.IndexKeyClause); err != nil {
			return err
		}
	}
	if x.Where, err = r.keepTypes(x.Where, translate.IndexPredicateClause); err != nil {
		return err
	}
	if err := retypeIndex(r.Change, r.table, index); err != nil {
		return err
	}
	r.Put(index)
	build(r.Change, index, true)
	return nil
}

func (r retyping) check(check *catalog.Relation) (err error) {
	if r.table.IsStream() { // a commit converts rows of the old type, but does not check them again
		r.Lock(r.table, lock.ShareRowExclusive)
	}
	if check.Check.Condition, err = r.keepTypes(check.Check.Condition, translate.CheckClause); err == nil {
		r.Put(check)
	}
	return err
}

func (r retyping) foreignKey(key *catalog.Relation) error {
	r.Lock(r.Catalog().ByID(key.Of), lock.ShareRowExclusive)
	r.Lock(r.Catalog().ByID(key.ForeignKey.Parent), lock.ShareRowExclusive)
	return checkComparable(r.Catalog(), key)
}

// keepTypes gives an expression whose constants have the types that the old columns gave them. Otherwise n < '10' would
// come to compare texts, and let in rows that it was written to keep out. The text stays as it is if it means the same.
func (r retyping) keepTypes(text *catalog.Query, clause translate.RowClause) (*catalog.Query, error) {
	if text == nil {
		return nil, nil
	}
	sql := r.Reader().Canonical(text, r.before, false)
	node, err := sqlfront.ParseExpression(sql)
	if err != nil {
		return nil, err
	}
	_, bindings, err := translate.BindRow(r.table, node, clause, r.Environment())
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition()
	}
	typed := r.StoredText(sql, bindings)
	if _, err := translate.StoredRow(r.table, text, clause, r.Environment()); err == nil &&
		r.Reader().Canonical(text, r.table, false) == r.Reader().Canonical(typed, r.table, false) {
		return text, nil
	}
	return typed, nil
}
