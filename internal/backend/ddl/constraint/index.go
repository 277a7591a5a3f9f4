package constraint

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func createIndex(c *staging.Change, st *sqlfront.CreateIndex) error {
	table, err := findOwned(c, st.Relation)
	if err != nil {
		return err
	}
	if err := checkIndexable(table); err != nil {
		return err
	}
	d := &draft{adder: adder{Change: c, tableID: table.ID, mayHaveRows: true}}
	d.Unique, d.NullsNotDistinct = st.Unique, st.NullsNotDistinct
	if err := cmp.Or(d.setMethod(st), d.setPredicate(st.WhereClause, st.WhereText), d.setStorage(st.Options, st.TableSpace)); err != nil {
		return err
	}
	for i, key := range st.IndexParams {
		if err := d.addElement(key.GetIndexElem(), st.KeyTexts[i]); err != nil {
			return err
		}
	}
	included, err := includedNames(st.IndexIncludingParams)
	if err := cmp.Or(err, d.include(included)); err != nil {
		return err
	}
	c.Lock(table, lock.Share)
	_, err = d.stage(st.Idxname, st.IfNotExists)
	return err
}

func checkIndexable(r *catalog.Relation) error {
	switch {
	case r.IsStream():
		return sqlerr.Unsupported("an index on a stream").
			WithHint("Its history is found by event time. To find rows by something else, index a materialized view of the stream.")
	case !r.HasContents():
		return sqlerr.New(sqlerr.WrongObjectType, `cannot create index on relation "%s"`, r.Name).WithDetail("This operation is not supported for %s.", deparse.Plural(r.Kind))
	}
	return nil
}

// setMethod takes the access method. A hash index is held as any other, but has the limits that it has in PostgreSQL.
func (d *draft) setMethod(st *sqlfront.CreateIndex) error {
	switch st.AccessMethod {
	case catalog.BTree:
		return nil
	case catalog.Hash:
		d.Hash = true
	case "gin", "gist", "spgist", "brin":
		return sqlerr.Unsupported(`access method "%s"`, st.AccessMethod).
			WithHint("Use a btree index, on an expression if need be, or a materialized view that unnests the values.")
	default:
		return sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, st.AccessMethod)
	}
	switch {
	case st.Unique:
		return errHash("unique indexes")
	case len(st.IndexIncludingParams) > 0:
		return errHash("included columns")
	case len(st.IndexParams) > 1:
		return errHash("multicolumn indexes")
	}
	return nil
}

func errHash(what string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `access method "hash" does not support %s`, what)
}

func includedNames(nodes []*pg.Node) (names []string, _ error) {
	for _, node := range nodes {
		column, unwanted := node.GetIndexElem(), ""
		switch {
		case column.Expr != nil:
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "expressions are not supported in included columns")
		case column.Collation != nil:
			unwanted = "a collation"
		case column.Opclass != nil:
			unwanted = "an operator class"
		case column.Ordering > pg.SortByDir_SORTBY_DEFAULT:
			unwanted = "ASC/DESC options"
		case column.NullsOrdering > pg.SortByNulls_SORTBY_NULLS_DEFAULT:
			unwanted = "NULLS FIRST/LAST options"
		}
		if unwanted != "" {
			return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, "including column does not support %s", unwanted)
		}
		names = append(names, column.Name)
	}
	return names, nil
}
