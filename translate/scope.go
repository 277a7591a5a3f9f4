package translate

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// field is a name that stands for a value of each row.
type field struct {
	name   string
	value  *expr.Expr
	hidden bool // * leaves it out, and any other field of its name comes first
}

// item is something in FROM that has a name.
type item struct {
	name   string
	schema string // if it may be qualified by one
	fields []field
	// An optional item is on a side of an outer join that may have no row. Its witness, if one is known,
	// is a column that is NULL just then.
	optional bool
	witness  *expr.Expr
}

// names are what a FROM clause, or a part of one, offers.
type names struct {
	items  []item
	fields []field
}

// scope is the names that one level of a statement adds to those around it.
type scope struct {
	parent *scope
	names
	ctes map[string]relation
	// widths says how many columns show, of the ctes that have hidden ones.
	widths map[string]int
}

func (s *scope) with(n names) *scope { return &scope{parent: s, names: n} }

func (t *translator) fieldsOf(ids []int) []field {
	return mapped(ids, func(id int) field {
		c := t.columns[id]
		if c.formula != nil {
			return field{name: c.name, value: t.reuse(c.formula).Renumber(func(place int) int { return ids[place] })}
		}
		return field{name: c.name, value: t.ref(id), hidden: c.isOperand}
	})
}

func visible(fields []field) []field {
	shown, _ := lists.Partition(fields, func(f field) bool { return !f.hidden })
	return shown
}

// called lists the fields that a name may mean.
func called(fields []field, name string) []field {
	matches, _ := lists.Partition(fields, func(f field) bool { return f.name == name })
	if shown := visible(matches); len(shown) > 0 {
		return shown
	}
	return matches
}

// beside joins the names of two parts of a FROM clause.
func (t *translator) beside(left, right names) names {
	t.spend(len(left.fields) + len(left.items))
	for _, it := range right.items {
		if slices.ContainsFunc(left.items, func(other item) bool {
			return other.name == it.name && (other.schema == it.schema || other.schema == "" || it.schema == "")
		}) {
			t.fail(sqlerr.New(sqlerr.DuplicateAlias, "table name %q specified more than once", it.name))
		}
	}
	return names{slices.Concat(left.items, right.items), slices.Concat(left.fields, right.fields)}
}

// itemNamed finds the item that the qualifier of a column names.
func (b binder) itemNamed(qualifier []string, location int32) item {
	if len(qualifier) == 3 && qualifier[0] == "aurora" { // the database
		qualifier = qualifier[1:]
	}
	name := lastOf(qualifier)
	for s := b.scope; s != nil && len(qualifier) <= 2; s = s.parent {
		matches, _ := lists.Partition(s.items, func(it item) bool { return it.name == name && (len(qualifier) == 1 || it.schema == qualifier[0]) })
		if len(matches) > 1 {
			b.fail(sqlerr.New(sqlerr.AmbiguousAlias, "table reference %q is ambiguous", name).At(location))
		}
		if len(matches) > 0 {
			return matches[0]
		}
	}
	b.fail(sqlerr.New(sqlerr.UndefinedTable, "missing FROM-clause entry for table %q", name).At(location))
	return item{}
}

func (b binder) columnRef(ref *pg.ColumnRef) *expr.Expr {
	if isStar(ref) {
		return b.invalid(sqlerr.Unsupported("a whole row as a value").At(ref.Location))
	}
	words := stringsOf(ref.Fields)
	name := lastOf(words)
	var matches []field
	if len(words) > 1 {
		matches = called(b.itemNamed(words[:len(words)-1], ref.Location).fields, name)
	}
	for s := b.scope; s != nil && len(words) == 1 && len(matches) == 0; s = s.parent {
		matches = called(s.fields, name)
	}
	switch len(matches) {
	case 0:
		return b.invalid(b.undefinedColumn(words).At(ref.Location))
	case 1:
		b.noteNamed(matches[0].value)
		return b.mention(matches[0], ref.Location)
	}
	return b.invalid(sqlerr.New(sqlerr.AmbiguousColumn, "column reference %q is ambiguous", name).At(ref.Location))
}

// mention gives a field's value, and notes where the text asks for it.
func (b binder) mention(f field, location int32) *expr.Expr {
	return b.reuse(f.value).Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		if b.columns[node.Index].resampledBy != nil && b.allows&resampledColumns == 0 {
			b.fail(sqlerr.New(sqlerr.GroupingError, "column %q must be used in an aggregate function", b.qualifiedName(node.Index)).
				At(location).WithHint("A RESAMPLE JOIN gives one row for each row on its left, and aggregates those on its right."))
		}
		ref := b.ref(node.Index)
		b.locations[ref] = location
		return ref
	})
}

func (b binder) undefinedColumn(words []string) *sqlerr.Error {
	name := lastOf(words)
	if len(words) > 1 {
		return sqlerr.New(sqlerr.UndefinedColumn, "column %s does not exist", strings.Join(words, "."))
	}
	err := sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
	if name == windowStart || name == windowEnd {
		return err.WithHint("A WINDOW clause offers it to the select list, HAVING and ORDER BY, outside aggregates. tumble() and hop() offer it everywhere.")
	}
	for s := b.scope; s != nil; s = s.parent {
		if slices.ContainsFunc(s.items, func(it item) bool { return it.name == name }) {
			return sqlerr.Unsupported("a whole row as a value")
		}
		if at := slices.IndexFunc(s.fields, func(f field) bool { return strings.EqualFold(f.name, name) }); at >= 0 {
			return err.WithHint(`Perhaps you meant to reference the column "%s".`, s.fields[at].name)
		}
	}
	return err
}

func isStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// output is an item of a select list.
type output struct {
	name string
	operand
}

// star expands * or name.* over what a FROM clause offers.
func (b binder) star(ref *pg.ColumnRef, from names) []output {
	fields := from.fields
	if qualifier := stringsOf(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		fields = b.itemNamed(qualifier, ref.Location).fields
	} else if len(from.items)+len(fields) == 0 {
		b.fail(sqlerr.New(sqlerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location))
	}
	return mapped(visible(fields), func(f field) output { return output{f.name, operand{b.mention(f, ref.Location), ref.Location}} })
}

// alias gives a FROM item a name, and perhaps new names for its first columns.
func (t *translator) alias(it item, alias *pg.Alias) names {
	if alias != nil {
		it = item{name: alias.Aliasname, fields: slices.Clone(it.fields)}
		renames := stringsOf(alias.Colnames)
		for i := range it.fields {
			if !it.fields[i].hidden && len(renames) > 0 {
				it.fields[i].name, renames = renames[0], renames[1:]
			}
		}
		if len(renames) > 0 {
			t.fail(sqlerr.New(sqlerr.InvalidColumnReference, "table %q has %d columns available but %d columns specified",
				it.name, len(visible(it.fields)), len(alias.Colnames)))
		}
	}
	for _, f := range it.fields {
		if f.value.Op == expr.Column {
			t.columns[f.value.Index].table, t.columns[f.value.Index].name = it.name, f.name
		}
	}
	return names{[]item{it}, it.fields}
}

func isTimeKind(kind types.Kind) bool { return kind.IsTimestamp() || kind.IsInteger() }
