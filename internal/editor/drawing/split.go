package drawing

import (
	"errors"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// granularity is how finely a query is split. Each is tried only if the finer one before it changes the query's
// meaning.
type granularity uint8

const (
	everyClause granularity = iota
	wholeJoins              // a SELECT that has a join is one SQL box
	wholeSelects
	wholeQuery
)

// errIndivisible says that a SELECT has no finer form than a SQL box.
var errIndivisible = errors.New("no finer form")

// splitter turns one query into boxes. Each box is typed as it is made, so the next knows its input's columns. If the
// boxes of a SELECT turn out wrong, they are rolled back.
type splitter struct {
	*checker
	sheet       *linkedSheet
	granularity granularity
	inputs      map[[2]string]source
	filters     map[outputPort][]*node // by what they read
	flipped     map[*node]bool         // the filters that were written for their false ports
	// mayRetract says that the query is for a view or has EMIT CHANGES, where rows can expire.
	mayRetract bool
	shared     int // how many times an existing filter has been reused
}

// scope maps the names of WITH queries and inlets to their sources.
type scope struct {
	parent  *scope
	sources map[string]source
}

func (s *scope) find(name string) (source, bool) {
	for ; s != nil; s = s.parent {
		if found, ok := s.sources[name]; ok {
			return found, true
		}
	}
	return source{}, false
}

// add makes a box, and gives its first output.
func (s *splitter) add(in *scope, box Box, inputs ...source) (source, error) {
	n := newNode(&box, s.sheet)
	for i, input := range inputs {
		n.inputs = append(n.inputs, &link{Arc: &Arc{From: Port{Port: input.port}, To: Port{Port: i}}, from: input.node, to: n})
	}
	if s.visit(n); n.blocker != nil {
		return source{}, n.blocker
	}
	if n.inText != nil && n.Kind != SQL && slices.ContainsFunc(n.inText.list, func(ref reference) bool { return in.binds(ref) }) {
		return source{}, errIndivisible // a subquery reads another box, and only a SQL box can have an arc for that
	}
	s.sheet.nodes = append(s.sheet.nodes, n)
	return source{result: at(n.results, 0), node: n}, nil
}

func (s *scope) binds(ref reference) bool {
	_, found := s.find(ref.name)
	return found && !ref.qualified && !ref.isCall
}

// rollBack removes all but the first count boxes.
func (s *splitter) rollBack(count int) {
	for _, n := range s.sheet.nodes[count:] {
		switch n.Kind {
		case Input:
			delete(s.inputs, [2]string{n.Modifier.Schema, n.Name})
		case Filter:
			read := n.sources[0].key()
			s.filters[read] = slices.DeleteFunc(s.filters[read], func(other *node) bool { return other == n })
		default:
		}
	}
	s.sheet.nodes = s.sheet.nodes[:count]
}

func (s *splitter) relation(in *scope, schema, name string) (found source, err error) {
	if found, ok := in.find(name); ok && schema == "" {
		return found, nil
	}
	if schema == catalog.PublicSchema && !strings.HasPrefix(name, "pg_") {
		schema = ""
	}
	key := [2]string{schema, name}
	if found = s.inputs[key]; found.node == nil {
		if found, err = s.add(nil, Box{Kind: Input, Name: name, Modifier: Modifier{Schema: schema}}); err == nil {
			s.inputs[key] = found
		}
	}
	return found, err
}

// whole makes one SQL box of a query, with an input for each relation that it names.
func (s *splitter) whole(in *scope, sql string) (source, error) {
	query, err := sqlfront.ParseQuery(sql)
	if err != nil {
		return source{}, err
	}
	box := Box{Kind: SQL, Modifier: Modifier{SQL: sql}}
	var inputs []source
	for _, ref := range referencesOf(query.Select, s.isSuperbox).list {
		if ref.qualified || ref.isCall || slices.Contains(box.Modifier.Aliases, ref.name) {
			continue
		}
		if input, err := s.relation(in, "", ref.name); err == nil { // else it is a parameter, or the box will say what is wrong
			box.Modifier.Aliases, inputs = append(box.Modifier.Aliases, ref.name), append(inputs, input)
		}
	}
	return s.add(in, box, inputs...)
}

// query splits a query as finely as it can. hints has the type for each output that is a bare literal.
func (s *splitter) query(in *scope, sql string, hints []translate.Column) (source, error) {
	if s.granularity == wholeQuery {
		return s.whole(in, sql)
	}
	o, before := sqlfront.OutlineOf(sql), len(s.sheet.nodes)
	inside, err := s.with(in, o)
	if err == nil {
		withBoxes := len(s.sheet.nodes)
		var out source
		if out, err = s.body(inside, o, hints); err == nil {
			return out, nil
		}
		if s.rollBack(withBoxes); hints == nil && len(o.With) > 0 {
			if out, err = s.whole(inside, o.Body); err == nil {
				return out, nil
			}
		}
	}
	if s.rollBack(before); hints != nil {
		return source{}, err
	}
	return s.whole(in, sql)
}

func (s *splitter) with(in *scope, o *sqlfront.Outline) (*scope, error) {
	in = &scope{in, map[string]source{}}
	for _, with := range o.With {
		out, err := s.named(with.Name, true, func() (source, error) {
			if o.Recursive && mentionsIn(with.Query).bare[with.Name] {
				return s.whole(in, "WITH RECURSIVE "+with.Text+" SELECT * FROM "+quote(with.Name))
			}
			out, err := s.query(in, with.Query, nil)
			if err != nil {
				return out, err
			}
			return s.rename(out, with.Columns)
		})
		if err != nil {
			return nil, err
		}
		in.sources[with.Name] = out
	}
	return in, nil
}

// named calls split, and gives a name to the last box that it makes. If it makes none and restream is set, a Restream
// is added to carry the name.
func (s *splitter) named(name string, restream bool, split func() (source, error)) (source, error) {
	before, shared := len(s.sheet.nodes), s.shared
	out, err := split()
	switch {
	case err != nil:
		return out, err
	case out.node.Kind != Input && slices.Contains(s.sheet.nodes[before:], out.node):
		out.node.Name = name
		if base, ok := strings.CutSuffix(name, "_"+falseSuffix); ok && out.node.Kind == Filter && out.port == 0 && shared == s.shared {
			if predicate, ok := negated(out.node.Modifier.Predicate); ok {
				out.node.Name, out.node.Modifier.Predicate, out.port, s.flipped[out.node] = base, predicate, 1, true
			}
		}
	case restream && shared == s.shared:
		return s.add(nil, Box{Kind: Restream, Name: name}, out)
	}
	return out, nil
}

// rename gives new names to the first columns.
func (s *splitter) rename(rows source, names []string) (source, error) {
	old := namesOf(rows)
	if len(names) > len(old) {
		return rows, errIndivisible
	} else if slices.Equal(old[:len(names)], names) {
		return rows, nil
	}
	if n := rows.node; n == last(s.sheet.nodes) && n.canRename(old) {
		box := *n.Box
		box.Modifier.Columns = slices.Clone(box.Modifier.Columns)
		for i, name := range names {
			if name != old[i] {
				box.Modifier.Columns[i].Name = name
			}
		}
		s.rollBack(len(s.sheet.nodes) - 1)
		return s.add(nil, box, n.sources...)
	}
	if hasDuplicates(old) {
		sql := "SELECT * FROM input AS renamed (" + strings.Join(mapped(names, quote), ", ") + ")"
		return s.add(nil, Box{Kind: SQL, Modifier: Modifier{SQL: sql}}, rows)
	}
	columns := columnsOf(mapped(old, sqlfront.QuoteColumn))
	for i, name := range names {
		if name != old[i] {
			columns[i].Name = name
		}
	}
	return s.add(nil, Box{Kind: Map, Modifier: Modifier{Columns: columns}}, rows)
}

// canRename reports whether a box has each of its columns written out, and nothing else knows their names.
func (n *node) canRename(names []string) bool {
	m := &n.Modifier
	isKey := func(c Column) bool {
		return slices.ContainsFunc(m.Keys, func(key string) bool { return mentionsIn(key).bare[c.Name] })
	}
	return n.Name == "" && !m.Keep && len(m.Columns) == len(names) && !slices.ContainsFunc(m.Columns, func(c Column) bool {
		return isKey(c) || isStarTarget(sqlfront.Target{Expression: c.Expression})
	})
}

func namesOf(rows source) []string {
	return mapped(rows.visible(), func(c translate.Column) string { return c.Name })
}

func hasDuplicates(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

func (s *splitter) body(in *scope, o *sqlfront.Outline, hints []translate.Column) (out source, err error) {
	switch {
	case o.Opaque:
		return out, errIndivisible
	case o.Branches == nil:
		return s.splitSelect(in, o, hints)
	case o.Operator == "":
		out, err = s.query(in, o.Branches[0], hints)
	default:
		out, err = s.setOperation(in, o)
	}
	if err != nil {
		return out, err
	}
	return s.addOrdering(in, leaf(out, ""), o, orderClausesOf(o))
}
