package pgcatalog

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
)

// The OIDs of what every server has. Those that PostgreSQL fixes are its own.
const (
	databaseOID   = 5
	tablespaceOID = builtin.DefaultTablespace
	heapOID       = 2
	btreeOID      = 403
	hashOID       = 405
	systemOID     = 11
	internalOID   = 12 // the language

	firstAuroraViewOID = 15000
)

// An object that belongs to a user's relation has the relation's OID plus one of these, so that OIDs need no storage and
// never change. All stay below 2³¹, which some clients take for the limit.
const (
	historyOffset = (1 + iota) << 28
	constraintOffset
	ruleOffset
	defaultOffset
)

// The values of relkind.
const (
	tableKind        = "r" // also a stream
	viewKind         = "v"
	materializedKind = "m"
	indexKind        = "i"
	sequenceKind     = "S"
)

// class is a row of pg_class.
type class struct {
	oid                uint32
	schema, name, kind string
	columns            []catalog.Column
	// relation is the user's relation or index that it is, or the stream that it is the history of.
	relation *catalog.Relation
}

// isOwn is true of a user's relation itself.
func (r *class) isOwn() bool {
	return r.relation != nil && r.schema != catalog.HistorySchema && r.kind != indexKind
}

// object is what holds its privileges.
func (r *class) object() access.Object {
	if r.relation != nil {
		return r.relation.Object()
	}
	return access.SystemView(r.schema + "." + r.name).Object
}

type qualifiedName struct{ schema, name string }

// objects is the classes of a snapshot.
type objects struct {
	classes []*class // in order of OID
	byOID   map[uint32]*class
	byName  map[qualifiedName]*class
}

func newObjects(snapshot *catalog.Snapshot, views map[string][]graph.Column) *objects {
	classes := slices.Collect(maps.Values(systemClasses()))
	for i, name := range slices.Sorted(maps.Keys(views)) {
		columns := lists.Map(views[name], func(c graph.Column) catalog.Column { return catalog.Column{Name: c.Name, Type: c.Type} })
		classes = append(classes, &class{firstAuroraViewOID + uint32(i), catalog.AuroraSchema, name, viewKind, columns, nil})
	}
	for _, relation := range snapshot.Objects() {
		if !relation.IsConnector() && !relation.IsBlock() {
			classes = append(append(classes, classesOf(relation, snapshot)...), indexClasses(relation, snapshot)...)
		}
	}
	for _, composite := range lists.Filter(snapshot.Objects(), (*catalog.Relation).IsComposite) {
		classes = append(classes, &class{catalog.OID(composite.ID), composite.Schema, composite.Name, compositeKind, composite.Columns, composite})
	}
	slices.SortFunc(classes, func(a, b *class) int { return cmp.Compare(a.oid, b.oid) })
	o := &objects{classes, make(map[uint32]*class, len(classes)), make(map[qualifiedName]*class, len(classes))}
	for _, r := range classes {
		o.byOID[r.oid], o.byName[qualifiedName{r.schema, r.name}] = r, r
	}
	return o
}

func classesOf(relation *catalog.Relation, among *catalog.Snapshot) []*class {
	oid := catalog.OID(relation.ID)
	own := &class{oid, relation.Schema, relation.Name, tableKind, relation.Columns, relation}
	switch {
	case relation.Kind == catalog.Sequence:
		own.kind = sequenceKind
	case relation.Kind == catalog.View:
		own.kind = viewKind
	case relation.Kind == catalog.MaterializedView:
		own.kind = materializedKind
	case relation.IsStream():
		columns := slices.Clone(relation.Columns)
		for i := range columns {
			columns[i].Default, columns[i].Generated, columns[i].Identity = nil, nil, nil
		}
		return []*class{own, {oid + historyOffset, catalog.HistorySchema, among.HistoryName(relation), tableKind, columns, relation}}
	}
	return []*class{own}
}

func (c *Catalog) classes() []*class { return c.objects().classes }

func classesOfKind(kinds ...string) func(*Catalog) []*class {
	return where((*Catalog).classes, func(_ *Catalog, r *class) bool { return slices.Contains(kinds, r.kind) })
}

func (c *Catalog) owner(r *class) access.RoleID {
	if r.relation == nil {
		return access.BootstrapSuperuser
	}
	return c.Snapshot.Owner(r.relation)
}

// attribute is a column of a class.
type attribute struct {
	of     *class
	number int // from 1
	*catalog.Column
}

func attributesOf(_ *Catalog, r *class) []attribute {
	list := make([]attribute, len(r.columns))
	for i := range list {
		list[i] = attribute{r, r.number(i), &r.columns[i]}
	}
	return list
}
