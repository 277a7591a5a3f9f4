package pgcatalog

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/opclass"
	"aurora-sql/internal/backend/partdef"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

var methodOIDs = map[string]int{catalog.BTree: btreeOID, catalog.Hash: hashOID}

// indexClasses gives the rows of pg_class for the indexes of a relation.
func indexClasses(relation *catalog.Relation, among *catalog.Snapshot) []*class {
	return lists.Map(among.PartsOfKind(relation, catalog.Index), func(index *catalog.Relation) *class {
		return &class{oid: catalog.OID(index.ID), schema: index.Schema, name: index.Name, kind: indexKind, columns: index.Columns, relation: index}
	})
}

// tableOf gives the relation that a part is of.
func (c *Catalog) tableOf(part *catalog.Relation) *catalog.Relation { return c.Snapshot.ByID(part.Of) }

// countParts counts those of some kind that a class has.
func (c *Catalog) countParts(r *class, kind catalog.Kind) int {
	if !r.isOwn() {
		return 0
	}
	return len(c.Snapshot.PartsOfKind(r.relation, kind))
}

func classHasIndex(c *Catalog, r *class) any { return c.countParts(r, catalog.Index) > 0 }

func indexSources() map[string]source {
	indexes := classesOfKind(indexKind)
	tableNumber := func(_ *Catalog, r *class) any { return catalog.OID(r.relation.Of) }
	tableName := func(c *Catalog, r *class) any { return c.tableOf(r.relation).Name }
	names := fields[*class]{
		"relid": tableNumber, "indexrelid": classNumber, "schemaname": classSchema, "relname": tableName, "indexrelname": className,
	}
	scans := list(indexes, names.plus(fields[*class]{"idx_scan": func(c *Catalog, r *class) any { return c.server.IndexScans(r.relation) }}))
	return map[string]source{
		"pg_index": list(indexes, indexFields().plus(fields[*class]{"indexrelid": classNumber, "indrelid": tableNumber})),
		"pg_indexes": list(indexes, fields[*class]{
			"schemaname": classSchema, "tablename": tableName, "indexname": className,
			"indexdef": func(c *Catalog, r *class) any { return when(c.IndexDefinition(r.oid, 0, false)) },
		}),
		"pg_opclass": list(func(*Catalog) []opclass.Class { return opclass.All }, fields[opclass.Class]{
			"oid":        func(_ *Catalog, o opclass.Class) any { return o.OID },
			"opcmethod":  func(_ *Catalog, o opclass.Class) any { return methodOIDs[o.Method] },
			"opcname":    func(_ *Catalog, o opclass.Class) any { return o.Name },
			"opcfamily":  func(_ *Catalog, o opclass.Class) any { return o.Family },
			"opcintype":  func(_ *Catalog, o opclass.Class) any { return o.Input },
			"opcdefault": func(_ *Catalog, o opclass.Class) any { return o.IsDefault },
		}.with(constants{"opcnamespace": systemOID, "opcowner": access.BootstrapSuperuser})),
		"pg_opfamily": list(func(*Catalog) []opclass.Class { return opclass.Families() }, fields[opclass.Class]{
			"oid":       func(_ *Catalog, o opclass.Class) any { return o.Family },
			"opfmethod": func(_ *Catalog, o opclass.Class) any { return methodOIDs[o.Method] },
			"opfname":   func(_ *Catalog, o opclass.Class) any { return o.Name },
		}.with(constants{"opfnamespace": systemOID, "opfowner": access.BootstrapSuperuser})),
		"pg_stat_all_indexes":    scans,
		"pg_stat_user_indexes":   scans,
		"pg_statio_all_indexes":  list(indexes, names),
		"pg_statio_user_indexes": list(indexes, names),
	}
}

func indexFields() fields[*class] {
	of := func(field func(*catalog.IndexDefinition) any) func(*Catalog, *class) any {
		return func(_ *Catalog, r *class) any { return field(r.relation.Index) }
	}
	perKey := func(field func(index *catalog.Relation, place int) int) func(*Catalog, *class) any {
		return func(_ *Catalog, r *class) any {
			return lists.Map(lists.UpTo[int](len(r.relation.Index.Keys)), func(place int) int { return field(r.relation, place) })
		}
	}
	return fields[*class]{
		"indnatts":            func(_ *Catalog, r *class) any { return len(r.columns) },
		"indnkeyatts":         of(func(x *catalog.IndexDefinition) any { return len(x.Keys) }),
		"indisunique":         of(func(x *catalog.IndexDefinition) any { return x.Unique }),
		"indnullsnotdistinct": of(func(x *catalog.IndexDefinition) any { return x.NullsNotDistinct }),
		"indisprimary":        of(func(x *catalog.IndexDefinition) any { return x.Constraint == catalog.PrimaryKey }),
		"indimmediate":        of(func(x *catalog.IndexDefinition) any { return x.Timing == catalog.NotDeferrable }),
		"indkey":              of(func(x *catalog.IndexDefinition) any { return append(x.KeyColumns(), x.Include...) }),
		"indcollation":        perKey(keyCollation), "indclass": perKey(keyClass), "indoption": perKey(keyOptions),
		"indexprs": indexExpressions,
		"indpred": func(c *Catalog, r *class) any {
			if where := r.relation.Index.Where; where != nil {
				return c.nodeTree(where, c.tableOf(r.relation))
			}
			return nil
		},
	}.with(constants{"indisvalid": true, "indisready": true, "indislive": true})
}

func keyCollation(index *catalog.Relation, place int) int {
	column := index.Columns[place]
	if named := index.Index.Keys[place].Collation; named != "" {
		column.Collation = named
	}
	return columnCollation(&column)
}

func keyClass(index *catalog.Relation, place int) int {
	class, isNamed := opclass.Find(index.Index.Method(), index.Index.Keys[place].Class)
	if !isNamed {
		class, _ = opclass.Default(index.Index.Method(), index.Columns[place].Type)
	}
	return int(class.OID)
}

func keyOptions(index *catalog.Relation, place int) int {
	key := index.Index.Keys[place]
	return choose(key.Descending, 1, 0) | choose(key.NullsFirst, 2, 0)
}

func indexExpressions(c *Catalog, r *class) any {
	var plain, pretty []string
	for _, key := range r.relation.Index.Keys {
		if table := c.tableOf(r.relation); key.Expression != nil {
			plain, pretty = append(plain, c.expression(key.Expression, table, false)), append(pretty, c.expression(key.Expression, table, true))
		}
	}
	return when(builtin.NodeTree(strings.Join(plain, ", "), strings.Join(pretty, ", ")), plain != nil)
}

// partWriter names a table with its schema only if the search path does not find it.
func (c *Catalog) partWriter(pretty bool) partdef.Writer {
	return partdef.Writer{
		Catalog: c.Snapshot,
		Name: func(table *catalog.Relation) string {
			name, _ := c.Name(types.RegClass, catalog.OID(table.ID))
			return name
		},
		Expression: func(text *catalog.Query, table *catalog.Relation) string { return c.expression(text, table, pretty) },
	}
}

// IndexDefinition implements builtin.Catalog.
func (c *Catalog) IndexDefinition(oid uint32, column int, pretty bool) (string, bool) {
	index, w := c.class(oid), c.partWriter(pretty)
	switch {
	case index == nil || index.kind != indexKind:
		return "", false
	case column < 0 || column > len(index.columns):
		return "", true
	case column > 0:
		return w.IndexColumn(index.relation, column-1), true
	case !pretty:
		w.Name = func(table *catalog.Relation) string {
			return sqlfront.QuoteName(choose(table.Schema == c.Path.Temp(), catalog.TempSchema, table.Schema), table.Name)
		}
	}
	return w.Index(index.relation), true
}
