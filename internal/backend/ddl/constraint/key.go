package constraint

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// AddPrimaryKey gives a new table a primary key on some of its columns, under a name that is made up.
func AddPrimaryKey(c *staging.Change, table *catalog.Relation, columns []int) error {
	names := lists.Map(columns, func(i int) *pg.Node { return pg.MakeStrNode(table.Columns[i].Name) })
	return adder{Change: c, tableID: table.ID}.addKey(&pg.Constraint{Contype: pg.ConstrType_CONSTR_PRIMARY, Keys: names, Location: -1})
}

// addKeys stages the primary key and the unique constraints of one statement. Those that say the same become one.
func (a adder) addKeys(written []*pg.Constraint) error {
	primary, unique := lists.Partition(written, func(k *pg.Constraint) bool { return k.Contype == pg.ConstrType_CONSTR_PRIMARY })
	if len(primary) > 1 {
		return errSecondPrimaryKey(a.table()).At(primary[1].Location)
	}
	var keys []*pg.Constraint
	for _, key := range append(primary, unique...) {
		if i := slices.IndexFunc(keys, func(earlier *pg.Constraint) bool { return isSameKey(earlier, key) }); i < 0 {
			keys = append(keys, key)
		} else if keys[i].Conname == "" {
			keys[i] = proto.CloneOf(keys[i]) // the statement must stay as it is, to be staged again
			keys[i].Conname = key.Conname
		}
	}
	for _, key := range keys {
		if err := a.addKey(key); err != nil {
			return err
		}
	}
	return nil
}

func isSameKey(a, b *pg.Constraint) bool {
	return slices.Equal(namesOf(a.Keys), namesOf(b.Keys)) && slices.Equal(namesOf(a.Including), namesOf(b.Including)) &&
		a.NullsNotDistinct == b.NullsNotDistinct && timingOf(a) == timingOf(b) && a.Indexname == b.Indexname
}

func kindOf(key *pg.Constraint) catalog.KeyConstraint {
	if key.Contype == pg.ConstrType_CONSTR_PRIMARY {
		return catalog.PrimaryKey
	}
	return catalog.UniqueConstraint
}

func (a adder) addKey(key *pg.Constraint) error {
	isSecond := kindOf(key) == catalog.PrimaryKey && a.Catalog().PrimaryKey(a.table()) != nil
	a.Lock(a.table(), lock.AccessExclusive)
	makeIndex := a.newKeyIndex
	if key.Indexname != "" {
		makeIndex = a.adoptIndex
	}
	index, err := makeIndex(key)
	if err != nil {
		return err
	} else if isSecond {
		return errSecondPrimaryKey(a.table())
	}
	return a.makePrimary(index)
}

func (a adder) newKeyIndex(key *pg.Constraint) (*catalog.Relation, error) {
	if err := checkKeyColumns(a.table(), key); err != nil {
		return nil, err.At(key.Location)
	}
	d := &draft{adder: a}
	d.Unique, d.NullsNotDistinct, d.Constraint, d.Timing = true, key.NullsNotDistinct, kindOf(key), timingOf(key)
	for _, name := range namesOf(key.Keys) {
		if err := d.addElement(&pg.IndexElem{Name: name}, ""); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(d.include(namesOf(key.Including)), d.setStorage(key.Options, key.Indexspace)); err != nil {
		return nil, err
	}
	return d.stage(key.Conname, false)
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

// makePrimary makes the columns of an index NOT NULL, and the order of the table, if it is the primary key.
func (a adder) makePrimary(index *catalog.Relation) error {
	if index.Index.Constraint != catalog.PrimaryKey {
		return nil
	}
	table := a.table().Copy()
	columns := table.AllNumbered(index.Index.KeyColumns())
	for _, i := range columns {
		table.Columns[i].NotNull = true
	}
	if index.Index.IsClustered() {
		table.Key = columns
	}
	if !a.mayHaveRows {
		a.Put(table)
		return nil
	}
	validate(a.Change, index)
	return rebuild.Reshape(a.Change, table)
}

func errSecondPrimaryKey(table *catalog.Relation) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name)
}
