package constraint

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
)

// CopyLike gives a new relation the checks or the indexes of one whose columns it has copied, as LIKE asks.
func CopyLike(c *staging.Change, from, to *catalog.Relation, checks, indexes, comments bool) error {
	a := adder{Change: c, tableID: to.ID}
	for _, original := range c.Catalog().Parts(from) {
		var copied *catalog.Relation
		var err error
		switch {
		case original.Kind == catalog.Check && checks:
			copied, err = a.copyCheck(original, from)
		case original.Kind == catalog.Index && indexes:
			copied, err = a.copyIndex(original, from)
		default:
			continue
		}
		if err != nil {
			return err
		}
		if comments {
			copied = copyPart(copied)
			if copied.Comment = original.Comment; copied.Kind == catalog.Index {
				copied.Index.ConstraintComment = original.Index.ConstraintComment
			}
			c.Put(copied)
		}
	}
	return nil
}

func (a adder) copyCheck(original, from *catalog.Relation) (*catalog.Relation, error) {
	check, err := a.newConstraint(catalog.Check, original.Name, nil, "")
	if err == nil {
		check.Check = &catalog.CheckDefinition{Condition: Rebound(original.Check.Condition, from, a.table()), NoInherit: original.Check.NoInherit}
		a.stageConstraint(check)
	}
	return check, err
}

func (a adder) copyIndex(original, from *catalog.Relation) (*catalog.Relation, error) {
	to, model := a.table(), copyPart(original)
	if err := checkIndexable(to); err != nil {
		return nil, err
	}
	if model.Index.Constraint == catalog.PrimaryKey && a.Catalog().PrimaryKey(to) != nil {
		return nil, errSecondPrimaryKey(to)
	}
	d := &draft{adder: a, IndexDefinition: *model.Index, columns: model.Columns}
	renumber(&d.IndexDefinition, func(number int) int { return to.Number(to.ColumnIndex(from.Columns[from.Numbered(number)].Name)) })
	for i, key := range d.Keys {
		d.Keys[i].Expression = Rebound(key.Expression, from, to)
	}
	d.Where, d.ConstraintComment = Rebound(d.Where, from, to), ""
	index, err := d.stage("", false)
	if err != nil {
		return nil, err
	}
	return index, a.makePrimary(index)
}

// Rebound gives a row expression, which may be nil, to a relation that has columns of the same names.
func Rebound(text *catalog.Query, from, to *catalog.Relation) *catalog.Query {
	if text == nil || text.Row == nil {
		return text
	}
	copied, row := *text, *text.Row
	copied.Row, row.Columns = &row, slices.Clone(row.Columns)
	for i, column := range row.Columns {
		row.Columns[i].ID = to.ColumnID(to.ColumnIndex(from.Columns[from.ColumnWithID(column.ID)].Name))
	}
	return &copied
}
