package constraint

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate"
)

// maxKeys is the most columns that an index or a foreign key can have, as in PostgreSQL.
const maxKeys = 32

// draft is an index that is being defined, by CREATE INDEX or by a constraint.
type draft struct {
	catalog.IndexDefinition
	adder
	columns   []catalog.Column // those of the index itself
	unchecked bool             // the present rows need not suit it
}

// addElement adds a key, which is a column or an expression whose text is given.
func (d *draft) addElement(element *pg.IndexElem, text string) (err error) {
	key := catalog.IndexKey{Descending: element.Ordering == pg.SortByDir_SORTBY_DESC}
	key.NullsFirst = element.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
	switch {
	case d.Hash && element.Ordering > pg.SortByDir_SORTBY_DEFAULT:
		return errHash("ASC/DESC options")
	case d.Hash && element.NullsOrdering > pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		return errHash("NULLS FIRST/LAST options")
	case element.Expr == nil:
		key.Column, err = d.addTableColumn(element.Name)
	default:
		err = d.addExpression(&key, element.Expr, text)
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(d.setCollation(&key, element), d.setClass(&key, element, d.columns[len(d.columns)-1].Type)); err != nil {
		return err
	}
	d.Keys = append(d.Keys, key)
	return nil
}

func (d *draft) addExpression(key *catalog.IndexKey, node *pg.Node, text string) error {
	value, bindings, err := translate.BindRow(d.table(), node, translate.IndexKeyClause, d.Environment())
	switch {
	case err != nil:
		return err
	case value.Op == expr.Column && isColumnRef(node):
		key.Column, err = d.addTableColumn(d.table().Columns[value.Index].Name)
		return err
	}
	key.Expression = d.StoredText(text, bindings)
	return cmp.Or(checkImmutable(value, "expression"), d.addColumn(catalog.Column{Name: translate.ExpressionName(node), Type: value.Type}))
}

// isColumnRef tells a column, or a cast of one, from the call of a function that just gives its argument.
func isColumnRef(node *pg.Node) bool {
	switch n := node.Node.(type) {
	case *pg.Node_CollateClause:
		return isColumnRef(n.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return isColumnRef(n.TypeCast.Arg)
	}
	return node.GetFuncCall() == nil
}

func (d *draft) setPredicate(node *pg.Node, text string) error {
	if node == nil {
		return nil
	}
	value, bindings, err := translate.BindRow(d.table(), node, translate.IndexPredicateClause, d.Environment())
	if err != nil {
		return err
	}
	d.Where = d.StoredText(text, bindings)
	return checkImmutable(value, "predicate")
}

// checkImmutable makes sure that an expression gives the same value whenever it is computed, and in any time zone.
func checkImmutable(value *expr.Expr, clause string) error {
	if builtin.VolatilityOf(value) != builtin.Immutable {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "functions in index %s must be marked IMMUTABLE", clause)
	}
	return nil
}

func (d *draft) include(names []string) error {
	for _, name := range names {
		number, err := d.addTableColumn(name)
		if err != nil {
			return err
		}
		d.Include = append(d.Include, number)
	}
	return nil
}

func (d *draft) addTableColumn(name string) (number int, _ error) {
	i := d.table().ColumnIndex(name)
	if i < 0 {
		return 0, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	return d.table().Number(i), d.addColumn(indexed(name, d.table().Columns[i]))
}

// indexed gives the column of an index that holds one of its table.
func indexed(name string, column catalog.Column) catalog.Column {
	return catalog.Column{Name: name, Type: column.Type, Collation: column.Collation}
}

// addColumn gives the index a column, whose name gets a number if an earlier one has it.
func (d *draft) addColumn(column catalog.Column) error {
	if len(d.columns) == maxKeys {
		return sqlerr.New(sqlerr.TooManyColumns, "cannot use more than %d columns in an index", maxKeys)
	}
	wanted := column.Name
	for n := 1; slices.ContainsFunc(d.columns, func(c catalog.Column) bool { return c.Name == column.Name }); n++ {
		column.Name = wanted + strconv.Itoa(n)
	}
	d.columns = append(d.columns, column)
	return nil
}

// stage stages the index, under a name that is made up if it has none. It gives nil if ifNotExists makes it skip.
func (d *draft) stage(name string, ifNotExists bool) (*catalog.Relation, error) {
	c, table := d.Change, d.table()
	if name == "" {
		name = d.chooseName()
	}
	index, err := c.NewRelation(catalog.Index, &pg.RangeVar{Schemaname: table.Schema, Relname: name, Location: -1}, ifNotExists)
	if index == nil {
		return nil, err
	}
	if d.Constraint != catalog.NoConstraint && c.Catalog().Constraint(table, name) != nil {
		return nil, errDuplicate(table, name)
	}
	index.Of, index.Index, index.Columns = table.ID, &d.IndexDefinition, d.columns
	if c.Add(index); d.mayHaveRows {
		build(c, index, !d.unchecked)
	}
	return index, nil
}

func (d *draft) chooseName() string {
	now, columns, label := d.Catalog(), lists.Map(d.columns, func(c catalog.Column) string { return c.Name }), "idx"
	switch d.Constraint {
	case catalog.PrimaryKey:
		columns, label = nil, "pkey"
	case catalog.UniqueConstraint:
		label = "key"
	default:
	}
	return catalog.PartName(d.table().Name, columns, label, func(name string) bool {
		return now.Lookup(d.table().Schema, name) != nil || d.Constraint != catalog.NoConstraint && now.Constraints(d.table().Schema, name) != nil
	})
}

// build has an index made of the stored rows. If it checks them, that fails unless they suit it.
func build(c *staging.Change, index *catalog.Relation, checks bool) {
	c.Afterwards(func(ctx context.Context, s staging.Session) error { return s.BuildIndex(ctx, index, checks) })
}
