package resolve

import (
	"maps"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/scope"
)

// OwnRow stands for the id of the relation to which a row expression belongs.
const OwnRow = math.MaxUint64

// record collects the bindings of the outermost text. A nil record, which is that of any other, notes nothing.
type record struct {
	names    map[catalog.BoundName]bool
	seen     map[uint64][]catalog.BoundColumn
	read     map[scope.StoredColumn]int // the order in which they are first read, from 1
	own      catalog.BoundRow
	renames  map[uint64]int
	mentions *Mentions // nil unless the text is being traced
}

func newRecord() *record {
	return &record{names: map[catalog.BoundName]bool{}, seen: map[uint64][]catalog.BoundColumn{}, read: map[scope.StoredColumn]int{}}
}

func (r *record) name(class catalog.NameClass, name *pg.RangeVar, id uint64, schema string) {
	if r != nil {
		r.names[catalog.BoundName{WrittenName: written(class, name), ID: id, Schema: schema}] = true
		if m := r.mentions; m != nil {
			m.Objects = append(m.Objects, Object{Class: class, Name: name, ID: id, Schema: schema})
		}
	}
}

func (r *record) columns(relation uint64, fields scope.Fields) {
	if r != nil {
		r.seen[relation] = boundColumns(fields)
	}
}

func (r *record) enum(id uint64, renames int) {
	if r == nil {
		return
	}
	if r.renames == nil {
		r.renames = map[uint64]int{}
	}
	r.renames[id] = renames
}

func (r *record) row(item scope.Item, width int) {
	if r != nil {
		r.own = catalog.BoundRow{Schema: item.Schema, Name: item.Name, Columns: boundColumns(item.Fields[:width])}
	}
}

func boundColumns(fields scope.Fields) []catalog.BoundColumn {
	return lists.Map(fields, func(f scope.Field) catalog.BoundColumn { return catalog.BoundColumn{ID: f.Column.ID, Name: f.Name} })
}

func (r *record) bindings() catalog.Bindings {
	b := catalog.Bindings{Names: slices.SortedFunc(maps.Keys(r.names), catalog.BoundName.Compare), Seen: r.seen, Renames: r.renames}
	for _, name := range b.Names {
		if name.ID != 0 && name.Class.IsRead() {
			b.Uses = append(b.Uses, name.ID)
		}
	}
	slices.Sort(b.Uses)
	b.Uses = slices.Compact(b.Uses)
	for relation, columns := range r.seen {
		r.markRead(relation, columns)
	}
	r.markRead(OwnRow, r.own.Columns)
	if read := lists.Filter(r.own.Columns, func(c catalog.BoundColumn) bool { return c.Read }); len(read) > 0 {
		slices.SortFunc(read, func(a, b catalog.BoundColumn) int { return r.rank(OwnRow, a) - r.rank(OwnRow, b) })
		b.Row = &catalog.BoundRow{Schema: r.own.Schema, Name: r.own.Name, Columns: read}
	}
	return b
}

func (r *record) markRead(relation uint64, columns []catalog.BoundColumn) {
	for i, column := range columns {
		columns[i].Read = r.rank(relation, column) > 0
	}
}

func (r *record) noteRead(column scope.StoredColumn) {
	if r.read[column] == 0 {
		r.read[column] = len(r.read) + 1
	}
}

func (r *record) rank(relation uint64, column catalog.BoundColumn) int {
	return r.read[scope.StoredColumn{Relation: relation, ID: column.ID}]
}
