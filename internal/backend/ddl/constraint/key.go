package constraint

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// AddPrimaryKey gives a new table a primary key on some of its columns, under a name that is made up.
func AddPrimaryKey(c *staging.Change, table *catalog.Relation, columns []int) error {
	names := lists.Map(columns, func(i int) *pg.Node { return pg.MakeStrNode(table.Columns[i].Name) })
	return addKey(c, table, &pg.Constraint{Contype: pg.ConstrType_CONSTR_PRIMARY, Keys: names, Location: -1})
}

// addKeys stages the primary key and the unique constraints of one statement. Those that say the same become one.
func addKeys(c *staging.Change, tableID uint64, written []sqlfront.Constraint) error {
	primary, unique := lists.Partition(written, func(k sqlfront.Constraint) bool { return k.Contype == pg.ConstrType_CONSTR_PRIMARY })
	if len(primary) > 1 {
		return errSecondPrimaryKey(c.Catalog().ByID(tableID)).At(primary[1].Location)
	}
	var keys []*pg.Constraint
	for _, key := range append(primary, unique...) {
		if i := slices.IndexFunc(keys, func(earlier *pg.Constraint) bool { return isSameKey(earlier, key.Constraint) }); i < 0 {
			keys = append(keys, key.Constraint)
		} else if keys[i].Conname == "" {
			keys[i] = named(keys[i], key.Conname)
		}
	}
	for _, key := range keys {
		if err := addKey(c, c.Catalog().ByID(tableID), key); err != nil {
			return err
		}
	}
	return nil
}

func isSameKey(a, b *pg.Constraint) bool {
	return slices.Equal(namesOf(a.Keys), namesOf(b.Keys)) && slices.Equal(namesOf(a.Including), namesOf(b.Including)) &&
		a.NullsNotDistinct == b.NullsNotDistinct && timingOf(a) == timingOf(b) && a.Indexname == b.Indexname
}

// named gives a copy of a key with a name. The statement must stay as it is, to be staged again.
func named(key *pg.Constraint, name string) *pg.Constraint {
	return &pg.Constraint{
		Conname: name, Contype: key.Contype, Keys: key.Keys, Including: key.Including, NullsNotDistinct: key.NullsNotDistinct,
		Deferrable: key.Deferrable, Initdeferred: key.Initdeferred, Options: key.Options, Indexspace: key.Indexspace, Location: key.Location,
	}
}

func timingOf(k *pg.Constraint) catalog.Timing {
	switch {
	case k.Initdeferred:
		return catalog.InitiallyDeferred
	case k.Deferrable:
		return catalog.InitiallyImmediate
	}
	return catalog.NotDeferrable
}

func kindOf(key *pg.Constraint) catalog.KeyConstraint {
	if key.Contype == pg.ConstrType_CONSTR_PRIMARY {
		return catalog.PrimaryKey
	}
	return catalog.UniqueConstraint
}

func addKey(c *staging.Change, table *catalog.Relation, key *pg.Constraint) error {
	switch kind := kindOf(key); {
	case table.IsStream():
		return sqlerr.Unsupported("a %s on a stream", map[catalog.KeyConstraint]string{catalog.PrimaryKey: "PRIMARY KEY", catalog.UniqueConstraint: "UNIQUE constraint"}[kind]).
			WithHint("A stream is only ever appended to. Keep rows that have a key in a table, or have the stream ignore repeats with unique_key.").At(key.Location)
	case kind == catalog.PrimaryKey && c.Catalog().PrimaryKey(table) != nil:
		return errSecondPrimaryKey(table)
	}
	d := newDraft(c, table)
	d.Unique, d.NullsNotDistinct, d.Constraint, d.Timing = true, key.NullsNotDistinct, kindOf(key), timingOf(key)
	if err := checkKeyColumns(table, key); err != nil {
		return err.At(key.Location)
	}
	for _, name := range namesOf(key.Keys) {
		if err := d.addKey(&pg.IndexElem{Name: name}, ""); err != nil {
			return err
		}
	}
	if err := cmp.Or(d.include(namesOf(key.Including)), d.setStorage(key.Options, key.Indexspace)); err != nil {
		return err
	}
	c.Lock(table, lock.AccessExclusive)
	index, err := d.stage(key.Conname, false)
	if err == nil && d.Constraint == catalog.PrimaryKey {
		makePrimary(c, table, index)
	}
	return err
}

func checkKeyColumns(table *catalog.Relation, key *pg.Constraint) *sqlerr.Error {
	names := namesOf(key.Keys)
	for i, name := range append(names, namesOf(key.Including)...) {
		if table.ColumnIndex(name) < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		} else if i < len(names) && slices.Contains(names[:i], name) {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kindOf(key))
		}
	}
	return nil
}

// makePrimary makes the columns of a primary key NOT NULL, and the order of the table.
func makePrimary(c *staging.Change, old, index *catalog.Relation) {
	table, columns := old.Copy(), old.AllNumbered(index.Index.KeyColumns())
	for _, i := range columns {
		table.Columns[i].NotNull = true
	}
	if index.Index.IsClustered() {
		table.Key = columns
	}
	c.Put(table)
	c.Affect(table, staging.Altered)
}

func errSecondPrimaryKey(table *catalog.Relation) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name)
}
