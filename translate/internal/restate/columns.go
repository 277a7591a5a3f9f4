package restate

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// column rewrites a reference to a column, and its qualifier.
func (w *writer) column(c resolve.Column) {
	if c.Ref.Location < 0 {
		return
	}
	first, last := w.NameAt(c.Ref.Location)
	if c.Field.Column.ID != 0 {
		w.rename(last, last, []string{w.columnName(c.Field, w.isWindowTime(first))})
	}
	if first < last {
		if words := w.qualifier(c.Item, len(c.Ref.Fields) > 2); words != nil && !w.isWindowTime(first) {
			w.rename(first, last-2, words)
		} else if r := w.relationOf(c.Item); words != nil && r != nil {
			w.rename(first, last-2, []string{r.Name})
		}
	}
}

// isWindowTime reports whether a token begins the second argument of tumble() or hop(), which their alias does not reach.
func (w *writer) isWindowTime(token int) bool {
	if w.Key(token-1) != "," {
		return false
	}
	for token -= 2; w.Key(token-1) == "."; {
		token -= 2
	}
	function := w.mentions.Functions[int32(w.Tokens[token].Start)]
	return function != nil && syntax.IsWindowTable(function)
}

// columnName is what a field is to be called. unaliased says that no alias of the strict style applies.
func (w *writer) columnName(field scope.Field, unaliased bool) string {
	r := w.relations[field.Column.Relation]
	if r == nil || r.alias != "" && !unaliased {
		return field.Name
	}
	i := slices.IndexFunc(r.seen, func(c catalog.BoundColumn) bool { return c.ID == field.Column.ID })
	if i < 0 || r.seen[i].Name != field.Name || r.places[i] < 0 { // the text has given it an alias
		return field.Name
	}
	return r.Columns[r.places[i]].Name
}

// relationOf gives the relation whose own name an item has, or nil.
func (w *writer) relationOf(item scope.Item) *relation {
	if len(item.Fields) == 0 {
		return nil
	}
	r := w.relations[item.Fields[0].Column.Relation]
	if r == nil || item.Schema == "" && (r.Kind != catalog.Superbox || item.Name != r.written) {
		return nil
	}
	return r
}

// qualifier gives the words that name an item, or nil if any that did so still do.
func (w *writer) qualifier(item scope.Item, withSchema bool) []string {
	switch r := w.relationOf(item); {
	case item.IsParameters:
		return []string{w.stored.Of.CalledName()}
	case r == nil:
		return nil
	case r.alias != "":
		return []string{r.alias}
	case item.Name != r.written: // as tumble is not
		return nil
	case withSchema && item.Schema == catalog.HistorySchema:
		return []string{item.Schema, r.Name}
	case withSchema:
		return []string{r.Schema, r.Name}
	default:
		return []string{r.Name}
	}
}

// targets writes out each * that would stand for other columns, and keeps the names of other outputs. It comes after the
// edits that might change those.
func (w *writer) targets() {
	tables := lists.Filter(lists.UpTo[int](len(w.Tokens)), func(i int) bool { return w.Key(i) == "table" })
	for _, target := range w.mentions.Targets {
		if target.Location < 0 {
			w.tableCommand(target, tables)
		}
	}
	for _, target := range once(w.mentions.Targets, func(t resolve.Target) int32 { return t.Location }) {
		if ref := target.Val.GetColumnRef(); !syntax.IsStar(ref) {
			w.keepName(target)
		} else if list, _ := w.expand(target.Star); list != "" {
			first, last := w.NameAt(ref.Location)
			w.Replace(first, last, list)
		}
	}
}

// tableCommand writes out the * of TABLE name, which has no location. keywords has each token that may begin it.
func (w *writer) tableCommand(target resolve.Target, keywords []int) {
	list, _ := w.expand(target.Star)
	if list == "" {
		return
	}
	for _, o := range w.mentions.Objects {
		at := w.TokenAt(o.Name.Location) - 1
		if w.Key(at) == "only" {
			at--
		}
		if r := w.relationOf(target.Star.Items[0]); r != nil && r.ID == o.ID && slices.Contains(keywords, at) {
			w.Replace(at, at, "SELECT "+list+" FROM")
		}
	}
}

// expand lists what a * stands for, or gives "" if it may stay. It reports false if some column has no name of its own.
func (w *writer) expand(star scope.Names) (list string, ok bool) {
	differs := func(f scope.Field) bool {
		r := w.relations[f.Column.Relation]
		return r != nil && r.differs()
	}
	fields := star.Fields.Visible()
	if !slices.ContainsFunc(star.Items, func(it scope.Item) bool { return slices.ContainsFunc(it.Fields, differs) }) {
		return "", true
	}
	var parts []string
	for len(fields) > 0 {
		field, prefix, among := fields[0], "", star.Fields
		isField := func(f scope.Field) bool { return f.Value == field.Value && f.Name == field.Name }
		if at := slices.IndexFunc(star.Items, func(it scope.Item) bool { return slices.ContainsFunc(it.Fields, isField) }); at >= 0 {
			item := star.Items[at]
			prefix, among = w.prefix(item, star), item.Fields
			if all := item.Fields.Visible(); !slices.ContainsFunc(all, differs) && len(all) <= len(fields) && slices.Equal(all, fields[:len(all)]) {
				parts, fields = append(parts, prefix+"*"), fields[len(all):]
				continue
			}
		}
		if len(among.Named(field.Name)) > 1 {
			return "", false
		}
		name := w.columnName(field, false)
		parts, fields = append(parts, aliased(prefix+sqlfront.QuoteIdentifier(name), name, field.Name)), fields[1:]
	}
	return strings.Join(parts, ", "), true
}

// prefix is what qualifies the columns of one of some items.
func (w *writer) prefix(item scope.Item, among scope.Names) string {
	namesakes := lists.Filter(among.Items, func(it scope.Item) bool { return it.Name == item.Name })
	if words := w.qualifier(item, len(namesakes) > 1); words != nil {
		return sqlfront.QuoteWords(words) + "."
	}
	return sqlfront.QuoteIdentifier(item.Name) + "."
}

// keepName gives an output an alias, if the edits have changed the name that it has without one.
func (w *writer) keepName(target resolve.Target) {
	if target.Name != "" || target.Output == "" {
		return
	}
	r := targetRange(w.Text, target.ResTarget)
	edited := w.Edited(r)
	if edited == w.Source(r) {
		return
	}
	if node, err := sqlfront.ParseExpression(edited); err == nil && syntax.OutputName(node, nil) != syntax.OutputName(target.Val, nil) {
		w.Append(r.To-1, " AS "+sqlfront.QuoteIdentifier(target.Output))
	}
}
