package scope

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
)

// Field is a name that stands for a value of each row.
type Field struct {
	Name   string
	Value  *expr.Expr
	Hidden bool // * leaves it out, and a visible field of the same name takes precedence
	// Gone marks a column that has been dropped since a stored text saw it. It still takes its place in a list of aliases.
	Gone   bool
	Column StoredColumn // or the zero value
}

// StoredColumn identifies a column of a relation in the catalog.
type StoredColumn struct {
	Relation uint64
	ID       int
}

// Fields is a list of fields, in the order in which * gives them.
type Fields []Field

// Visible lists the fields that * stands for.
func (fields Fields) Visible() Fields {
	return lists.Filter(fields, func(f Field) bool { return !f.Hidden })
}

// Named lists the fields that a name may mean.
func (fields Fields) Named(name string) Fields {
	matches := Fields(lists.Filter(fields, func(f Field) bool { return f.Name == name }))
	if visible := matches.Visible(); len(visible) > 0 {
		return visible
	}
	return matches
}

// HideFrom hides the fields after the first few, in place.
func (fields Fields) HideFrom(width int) Fields {
	for i := width; i < len(fields); i++ {
		fields[i].Hidden = true
	}
	return fields
}

// Item is something in FROM that has a name.
type Item struct {
	Name   string
	Schema string // if the name may be qualified by one
	Fields Fields
	Table  *catalog.Relation // if the item is a table, whose rows have a ctid
	// Nullable says that the item is on a side of an outer join that may have no row.
	Nullable bool
	// Witness, if one is known, is a column that is NULL exactly when the item has no row.
	Witness *expr.Expr
	// IsParameters says that the fields are the parameters of a function or a superbox, whose name the item has.
	IsParameters bool
}

// Alias is a new name for a FROM item, and for its first columns.
type Alias struct {
	Name    string
	Columns []string
}

// As applies an alias, which may be nil.
func (it Item) As(alias *Alias) (Item, error) {
	if alias == nil {
		return it, nil
	}
	it = Item{Name: alias.Name, Fields: slices.Clone(it.Fields), Table: it.Table}
	renames := alias.Columns
	for i := range it.Fields {
		if (!it.Fields[i].Hidden || it.Fields[i].Gone) && len(renames) > 0 {
			it.Fields[i].Name, renames = renames[0], renames[1:]
		}
	}
	if len(renames) > 0 {
		return it, sqlerr.New(sqlerr.InvalidColumnReference, "table %q has %d columns available but %d columns specified",
			it.Name, len(it.Fields.Visible()), len(alias.Columns))
	}
	return it, nil
}

// Names gives the names that the item alone brings into scope.
func (it Item) Names() Names { return Names{[]Item{it}, it.Fields} }

// FindWitnesses sets the Witness of the items on the nullable side of an outer join, given conditions
// that hold whenever that side has a row. A column that such a condition compares cannot then be NULL.
func FindWitnesses(items []Item, matched []*expr.Expr) {
	for _, condition := range lists.Filter(matched, scalar.IsComparison) {
		for _, side := range lists.Map(condition.Args, (*expr.Expr).Uncast) {
			isOwn := func(f Field) bool { return side.Op == expr.Column && side.Equal(f.Value) }
			if at := slices.IndexFunc(items, func(it Item) bool { return slices.ContainsFunc(it.Fields, isOwn) }); at >= 0 {
				items[at].Witness = side
			}
		}
	}
}

// Names is what a FROM clause, or a part of one, brings into scope.
type Names struct {
	Items  []Item
	Fields Fields
}

// Merge puts together the names of two parts of a FROM clause, and fails if their items clash.
func Merge(left, right Names, report *diag.Reporter) Names {
	report.Charge(len(left.Fields) + len(left.Items))
	for _, it := range right.Items {
		if slices.ContainsFunc(left.Items, func(other Item) bool {
			return other.Name == it.Name && (other.Schema == it.Schema || other.Schema == "" || it.Schema == "")
		}) {
			report.Fail(sqlerr.New(sqlerr.DuplicateAlias, "table name %q specified more than once", it.Name))
		}
	}
	return Names{slices.Concat(left.Items, right.Items), slices.Concat(left.Fields, right.Fields)}
}
