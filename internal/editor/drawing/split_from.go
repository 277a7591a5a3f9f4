package drawing

import (
	"cmp"
	"slices"

	"aurora-sql/sqlfront"
)

// fromClause splits a FROM clause into boxes, with the terms of WHERE that can be pushed into it.
type fromClause struct {
	*splitter
	in     *scope
	leaves map[*sqlfront.FromItem]fromRows
	// pushed has the terms of WHERE that filter an item, or are conditions of a join.
	pushed map[*sqlfront.FromItem][]string
	taken  nameSet
}

// from splits FROM and WHERE. The last join is left pending until its columns are known.
func (s *splitter) from(in *scope, o *sqlfront.Outline) (rows fromRows, err error) {
	f := &fromClause{s, in, map[*sqlfront.FromItem]fromRows{}, map[*sqlfront.FromItem][]string{}, mentionsIn(o.Body).anywhere}
	if err := f.splitItems(o.From); err != nil {
		return rows, err
	}
	where := o.Where
	if o.From.Left != nil {
		terms, _ := sqlfront.Conjuncts(where)
		where = conjunction(slices.DeleteFunc(terms, func(term string) bool { return f.pushDown(o.From, term) }))
	}
	later := append(laterTexts(o), where)
	if rows, err = f.join(o.From, later); err != nil || where == "" {
		return rows, err
	}
	if rows, err = s.addPendingJoin(in, rows, later, f.taken); err != nil {
		return rows, err
	}
	return s.filter(in, rows, where)
}

// laterTexts lists what a SELECT evaluates after WHERE.
func laterTexts(o *sqlfront.Outline) []string {
	texts := slices.Concat(o.DistinctOn, o.GroupBy, []string{o.Having, o.WindowOptions["UNTIL"]})
	for _, target := range o.Targets {
		texts = append(texts, target.Expression)
	}
	for _, term := range o.OrderBy {
		texts = append(texts, term.Expression)
	}
	return texts
}

func (f *fromClause) splitItems(item *sqlfront.FromItem) error {
	if item.Left != nil {
		if err := f.splitItems(item.Left); err != nil {
			return err
		}
		return f.splitItems(item.Right)
	}
	rows, err := f.item(f.in, item)
	if err == nil {
		name := cmp.Or(item.Alias, item.Name)
		if name == "" {
			name = f.taken.fresh("subquery")
		}
		f.leaves[item] = leaf(rows, name)
	}
	return err
}

// item splits something in FROM that is not a join.
func (s *splitter) item(in *scope, item *sqlfront.FromItem) (rows source, err error) {
	switch {
	case item.Opaque, item.IsCall && (!isPublic(item.Schema) || !s.isSuperbox(item.Name)):
		return s.named(cmp.Or(item.Alias, item.Name), false, func() (source, error) { return s.whole(in, "SELECT * FROM "+item.Text) })
	case item.IsCall:
		rows, err = s.superboxUse(in, item)
	case item.Subquery != "":
		rows, err = s.named(item.Alias, false, func() (source, error) { return s.query(in, item.Subquery, nil) })
	default:
		rows, err = s.relation(in, item.Schema, item.Name)
	}
	if err == nil && item.Percent != "" {
		rows, err = s.add(in, Box{Kind: Drop, Modifier: Modifier{Percent: item.Percent, Seed: item.Seed}}, rows)
	}
	if err != nil {
		return rows, err
	}
	return s.rename(rows, item.Columns)
}

func (s *splitter) superboxUse(in *scope, call *sqlfront.FromItem) (source, error) {
	block, err := storedBlock(s.forecast.Reader().Restated(s.lookup(call.Name)))
	if err != nil {
		return source{}, err
	}
	given := map[string]string{}
	for i, argument := range call.Arguments {
		if tokens := sqlfront.Tokens(argument); len(tokens) > 2 && tokens[1].Key == "=>" {
			given[tokens[0].Name] = argument[tokens[2].Start:]
		} else {
			given[at(block.Parameters, i).Name] = argument
		}
	}
	var inputs []source
	for _, port := range signatureOf(block).ports() {
		item := sqlfront.OutlineOf("SELECT FROM " + given[port.Name]).From
		if item == nil || item.Left != nil {
			return source{}, errIndivisible
		}
		input, err := s.item(in, item)
		if err != nil {
			return input, err
		}
		inputs = append(inputs, input)
		delete(given, port.Name)
	}
	box := Box{Kind: Superbox, Modifier: Modifier{Superbox: call.Name}}
	if len(given) > 0 {
		box.Modifier.Arguments = given
	}
	return s.add(in, box, inputs...)
}

// reads lists the items under a part of FROM whose columns a term names.
func (f *fromClause) reads(item *sqlfront.FromItem, refs []columnRef) []*sqlfront.FromItem {
	if item.Left != nil {
		return append(f.reads(item.Left, refs), f.reads(item.Right, refs)...)
	}
	for _, c := range f.leaves[item].columns {
		if slices.ContainsFunc(refs, func(ref columnRef) bool { return ref.name == c.name && (ref.item == "" || ref.item == c.item) }) {
			return []*sqlfront.FromItem{item}
		}
	}
	return nil
}

// pushDown moves a term of WHERE to where the planner would apply it: the lowest item or join that has all the columns
// that it reads, and only plain inner joins above it. There it may become a join's key or time bound. It reports
// whether the term was moved.
func (f *fromClause) pushDown(root *sqlfront.FromItem, term string) bool {
	m, refs := mentionsIn(term), columnRefs(term)
	count, item := len(f.reads(root, refs)), root
	if root.Kind == sqlfront.ResampleJoin { // its WHERE can read only the left side
		item, count = root.Left, len(f.reads(root.Left, refs))
	} else if count == 0 || m.hasQuery() || m.bare["random"] || f.mayRetract && isMovingWindow(term) {
		return false
	}
	for isPlainInner(item) {
		if side := item.Left; len(f.reads(side, refs)) == count && f.accepts(side, m) {
			item = side
		} else if side = item.Right; len(f.reads(side, refs)) == count && f.accepts(side, m) {
			item = side
		} else {
			break
		}
	}
	if item == root && !takesConditions(item) {
		return false
	}
	f.pushed[item] = append(f.pushed[item], term)
	return true
}

// accepts reports whether a term may be pushed down to an item. One that calls now() may not, if it would then be
// evaluated for a table's rows rather than for the row that looks them up.
func (f *fromClause) accepts(item *sqlfront.FromItem, term mentions) bool {
	return !readsClock(term) || item.Left == nil && !f.leaves[item].Retracts
}

func isPlainInner(item *sqlfront.FromItem) bool {
	return item.Left != nil && item.Type == "inner" && item.Kind == sqlfront.OrdinaryJoin && item.Within == ""
}

func takesConditions(item *sqlfront.FromItem) bool {
	return isPlainInner(item) && !item.Natural && item.Using == nil
}
