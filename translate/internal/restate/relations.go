package restate

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// drift is how a relation's columns differ from those that a text has seen.
type drift struct {
	places  []int // in the relation's Columns, of each that was seen; -1 if it is gone
	renamed bool
	moved   bool // some have been added, dropped or reordered
}

func compare(seen []catalog.BoundColumn, now *catalog.Relation) drift {
	d := drift{moved: len(seen) != len(now.Columns)}
	for i, column := range seen {
		at := now.ColumnWithID(column.ID)
		d.places, d.moved, d.renamed = append(d.places, at), d.moved || at != i, d.renamed || at >= 0 && now.Columns[at].Name != column.Name
	}
	return d
}

func (d drift) differs() bool { return d.renamed || d.moved }

// relation is a relation or a superbox that the text reads.
type relation struct {
	*catalog.Relation
	drift
	seen    []catalog.BoundColumn
	written string // the name by which the text knows it
	alias   string // what the strict style calls it, unless it has an alias; "" if it needs none
	// spread says that the text takes its columns as a whole, where they cannot be listed.
	spread bool
}

// isFromItem is false of the name of a relation in a string, or as a type.
func isFromItem(o resolve.Object) bool {
	return o.Class == catalog.RelationName || o.Class == catalog.CalledName
}

func (w *writer) findRelations() {
	if row := w.stored.Row; row != nil {
		w.relations[resolve.OwnRow] = &relation{Relation: w.stored.Of, drift: compare(row.Columns, w.stored.Of), seen: row.Columns, written: row.Name}
	}
	sharing := map[string]int{}
	for _, o := range w.mentions.Objects {
		seen, hasColumns := w.stored.Seen[o.ID]
		if now := w.reader.Catalog.ByID(o.ID); hasColumns && isFromItem(o) && w.relations[o.ID] == nil {
			w.relations[o.ID] = &relation{Relation: now, drift: compare(seen, now), seen: seen, written: o.Name.Relname}
			sharing[o.Name.Relname]++
		}
	}
	for id, r := range w.relations {
		switch {
		case w.style == Plain || id == resolve.OwnRow:
		case sharing[r.written] > 1: // their schemas told them apart
			r.alias = w.unusedName(fmt.Sprint(r.written, "_", id))
		case r.differs() || r.Name != r.written:
			r.alias = r.written
		}
	}
	for _, spread := range w.mentions.Spreads {
		w.noteSpread(spread.Fields)
	}
	for _, target := range w.mentions.Targets {
		if _, ok := w.expand(target.Star); !ok {
			w.noteSpread(target.Star.Fields)
		}
	}
}

func (w *writer) noteSpread(fields scope.Fields) {
	for _, field := range fields {
		if r := w.relations[field.Column.Relation]; r != nil {
			r.spread = true
		}
	}
}

// unusedName gives a name that the text does not have, and that no other call has given.
func (w *writer) unusedName(wanted string) string {
	name := wanted
	for n := 1; w.words[name]; n++ {
		suffix := fmt.Sprint("_", n)
		name = sqlfront.TruncateName(wanted, len(suffix)) + suffix
	}
	w.words[name] = true
	return name
}

// fromItem restores the old names of a relation and its columns, where it is mentioned under a present name.
func (w *writer) fromItem(r *relation, o resolve.Object, name string) {
	first, last := w.NameAt(o.Name.Location)
	function, alias, end := w.mentions.Functions[o.Name.Location], o.Name.Alias, last
	switch {
	case w.mentions.Ports[o.Name.Location]: // it is matched by the names of its columns, and can have no alias
		if r.renamed {
			columns := r.selectList()
			if r.IsStream() {
				columns = append(columns, catalog.CommitTimeName)
			}
			w.Replace(first, last, "(SELECT "+strings.Join(columns, ", ")+" FROM "+name+")")
		}
		return
	case r.alias == "":
		return
	case function != nil:
		alias, end = function.Alias, w.functionEnd(function)
	case w.Key(last+1) == "*" || w.Key(first-1) == "(" && w.Key(first-2) == "only":
		end++
	}
	places := lists.UpTo[int](len(r.Columns))
	if r.spread && r.moved && function == nil {
		if w.Key(first-1) == "only" {
			first--
		}
		places = lists.Filter(r.places, func(at int) bool { return at >= 0 })
		w.Replace(first, end, "(SELECT "+strings.Join(r.selectList(), ", ")+" FROM "+name+")")
	}
	list := ""
	if r.differs() {
		list = "(" + strings.Join(lists.Map(w.oldNames(r, places, alias, function), sqlfront.QuoteIdentifier), ", ") + ")"
	}
	w.setAlias(end, alias, r.alias, list)
}

// selectList lists the columns that the text has seen, under their old names.
func (r *relation) selectList() (list []string) {
	for i, at := range r.places {
		if at >= 0 {
			list = append(list, aliased(sqlfront.QuoteIdentifier(r.Columns[at].Name), r.Columns[at].Name, r.seen[i].Name))
		}
	}
	return list
}

// aliased gives an expression, which has a name of its own, the wanted one.
func aliased(expression, has, wanted string) string {
	if has == wanted {
		return expression
	}
	return expression + " AS " + sqlfront.QuoteIdentifier(wanted)
}

// oldNames gives the names by which the text knows the columns at some places. A new column gets one that it does not use.
func (w *writer) oldNames(r *relation, places []int, alias *pg.Alias, function *pg.RangeFunction) (names []string) {
	isWindow := function != nil && syntax.IsWindowTable(function)
	isReplaced := func(name string) bool { return isWindow && (name == scope.WindowStart || name == scope.WindowEnd) }
	given, old := syntax.Words(alias.GetColnames()), map[int]string{}
	for i, column := range r.seen {
		name := column.Name
		if len(given) > 0 && !isReplaced(name) {
			name, given = given[0], given[1:]
		}
		old[r.places[i]] = name
	}
	for _, other := range w.relations { // nor may a NATURAL JOIN or a * come upon it
		for _, column := range other.seen {
			w.words[column.Name] = true
		}
	}
	for _, at := range slices.DeleteFunc(places, func(at int) bool { return isReplaced(r.Columns[at].Name) }) {
		name, known := old[at]
		if !known || isReplaced(name) {
			name = w.unusedName(r.Columns[at].Name)
		}
		names = append(names, name)
	}
	return append(names, given...)
}

// setAlias gives the FROM item that ends at a token a list of columns, which may be empty, and a name if it has none.
func (w *writer) setAlias(end int, alias *pg.Alias, name, list string) {
	if alias == nil {
		w.Append(end, " AS "+sqlfront.QuoteIdentifier(name)+list)
		return
	}
	if end++; w.Key(end) == "as" {
		end++
	}
	if list != "" && len(alias.Colnames) > 0 {
		w.ReplaceUpTo(end+1, w.Tokens[end+1].Next-1, strings.TrimSuffix(list, ")"))
	} else {
		w.Append(end, list)
	}
}
