package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// Bindings says what the names in a text meant when it was written. A stored text is always translated by them, so it
// goes on knowing objects and columns by the names that they had then, and sees nothing that has been created since.
type Bindings struct {
	Uses  []uint64    `json:"uses,omitempty"`  // the objects that it reads or calls, in order
	Names []BoundName `json:"names,omitempty"` // in the order of Compare
	// Seen has all the columns that each relation or superbox in Uses had, in the order in which * gives them.
	Seen map[uint64][]BoundColumn `json:"seen,omitempty"`
	// Row is set if the text is an expression that reads the row of the relation to which it belongs.
	Row *BoundRow `json:"row,omitempty"`
	// Renames has, for each enum whose labels it has as literals, how many times one had been renamed.
	Renames map[uint64]int `json:"renames,omitempty"`
}

// NameClass says what sort of name a text has written. The values are stored.
type NameClass string

// The classes of name.
const (
	RelationName NameClass = "relation"
	CalledName   NameClass = "call" // of a function, an aggregate or a superbox
	TypeName     NameClass = "type"
	// ConstantName is that of a relation in a string, as in nextval('s'). The text depends on it, but does not read it.
	ConstantName NameClass = "constant"
)

// IsRead is false of the names that make a text depend on an object whose rows or results it does not get.
func (c NameClass) IsRead() bool { return c != ConstantName && c != TypeName }

// WrittenName is a name as a text has it.
type WrittenName struct {
	Class     NameClass `json:"class"`
	Qualifier string    `json:"qualifier,omitempty"`
	Name      string    `json:"name"`
}

// Compare orders names.
func (n WrittenName) Compare(other WrittenName) int {
	return cmp.Or(cmp.Compare(n.Name, other.Name), cmp.Compare(n.Qualifier, other.Qualifier), cmp.Compare(n.Class, other.Class))
}

// BoundName is a name and what it meant. That of a routine may have meant several overloads, each of which has a BoundName.
type BoundName struct {
	WrittenName
	ID     uint64 `json:"id,omitempty"` // 0 for a view that describes the server
	Schema string `json:"schema"`       // in which it was found, which is history for that of a stream
}

// Compare orders bound names.
func (n BoundName) Compare(other BoundName) int {
	return cmp.Or(n.WrittenName.Compare(other.WrittenName), cmp.Compare(n.ID, other.ID))
}

// BoundColumn is a column, by the name under which a text knows it.
type BoundColumn struct {
	ID   int    `json:"id"` // see Relation.ColumnID
	Name string `json:"name"`
	Read bool   `json:"read,omitempty"` // the text names it, or has a * that stands for it
}

// BoundRow is what a row expression knows of its own relation: the name, and the columns that it reads.
type BoundRow struct {
	Schema  string        `json:"schema"`
	Name    string        `json:"name"`
	Columns []BoundColumn `json:"columns"`
}

// Meanings lists what a name was bound to.
func (b *Bindings) Meanings(name WrittenName) []BoundName {
	from, _ := slices.BinarySearchFunc(b.Names, name, func(bound BoundName, name WrittenName) int { return bound.WrittenName.Compare(name) })
	to := from
	for to < len(b.Names) && b.Names[to].WrittenName == name {
		to++
	}
	return b.Names[from:to:to]
}

// Objects lists in order all that the text depends on: its Uses, and the relations and the types that it names without reading them.
func (b *Bindings) Objects() []uint64 {
	ids := slices.Clip(b.Uses)
	for _, name := range b.Names {
		if name.Class.IsRead() {
			continue
		}
		if at, found := slices.BinarySearch(ids, name.ID); !found {
			ids = slices.Insert(ids, at, name.ID)
		}
	}
	return ids
}

// SameBindings reports whether two texts have bound the same names to the same objects and columns.
func (b *Bindings) SameBindings(other *Bindings) bool {
	return slices.Equal(b.Uses, other.Uses) && slices.Equal(b.Names, other.Names) && maps.EqualFunc(b.Seen, other.Seen, slices.Equal) &&
		slices.Equal(b.rowColumns(), other.rowColumns()) && maps.Equal(b.Renames, other.Renames)
}

func (b *Bindings) rowColumns() []BoundColumn {
	if b.Row == nil {
		return nil
	}
	return b.Row.Columns
}

// Reads lists in order the places in a relation's Columns of those that the text reads.
func (b *Bindings) Reads(of *Relation) []int { return of.placesOfRead(b.Seen[of.ID]) }

// RowReads lists in order the places in a relation's Columns of those that one of its row expressions reads.
func (b *Bindings) RowReads(of *Relation) []int { return of.placesOfRead(b.rowColumns()) }

// ColumnsRead lists in order the places in a relation's Columns of those that the stored texts of a user read. The user may
// be that relation itself, for its generated columns, or one of its parts.
func (r *Relation) ColumnsRead(of *Relation) []int {
	var seen []BoundColumn
	for _, text := range r.Texts() {
		if seen = append(seen, text.Seen[of.ID]...); r.ID == of.ID || r.Of == of.ID {
			seen = append(seen, text.rowColumns()...)
		}
	}
	return of.placesOfRead(seen)
}

func (r *Relation) placesOfRead(seen []BoundColumn) (places []int) {
	for _, column := range seen {
		if !column.Read {
			continue
		}
		if at := r.ColumnWithID(column.ID); at >= 0 {
			places = append(places, at)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}
