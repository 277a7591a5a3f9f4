package drawing

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/qos"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// subgraph holds the boxes of one statement that has a query.
type subgraph struct {
	sheet *linkedSheet
	last  *node // its output or outlet
	// sheetName is set for a superbox that may be one outlet of a sheet with several.
	sheetName string
}

// splitTarget is a query that is to be split into boxes, with the relation or superbox that it defines.
type splitTarget struct {
	query    *sqlfront.Query
	relation *catalog.Relation // nil for a bare query
	block    *sqlfront.CreateBlock
	last     Box
}

// draw splits the query of a statement into the finest boxes that preserve its meaning.
func (c *checker) draw(statement sqlfront.Statement, relation *catalog.Relation) (g *subgraph, err error) {
	target := splitTarget{relation: relation}
	switch st := statement.(type) {
	case *sqlfront.Query:
		target.query, target.last = st, Box{Kind: Output, Name: "result", Modifier: Modifier{As: AsQuery}}
	case *sqlfront.CreateStream:
		target.query, target.last = st.Query, outputFor(relation, st.Options)
	case *sqlfront.CreateView:
		target.query, target.last = st.Query, outputFor(relation, st.Options)
	case *sqlfront.CreateBlock:
		target.query, target.block, target.last = st.Query, st, Box{Kind: Outlet, Name: cmp.Or(outletName(st), soleOutlet)}
	}
	for level := everyClause; level <= wholeQuery; level++ {
		if g, err = c.split(target, level); err == nil && c.isEquivalent(target, g) {
			break
		}
	}
	return g, err
}

func (c *checker) split(target splitTarget, level granularity) (*subgraph, error) {
	body, closing := sqlfront.CutClosing(target.query.Text)
	l := &linkedSheet{Sheet: &Sheet{}, isRoot: target.block == nil, mentionsCommitTime: mentionsIn(body).anywhere[commitTime]}
	s := &splitter{
		checker: c, sheet: l, granularity: level, inputs: map[[2]string]source{}, filters: map[outputPort][]*node{}, flipped: map[*node]bool{},
		mayRetract: closing.Emit != "" || target.relation != nil && !target.relation.IsStream(),
	}
	ports, err := s.ports(target.block)
	if err != nil {
		return nil, err
	}
	end, err := s.query(ports, body, nil)
	if err == nil && target.relation != nil {
		end, err = s.rename(end, mapped(target.relation.Columns, func(c catalog.Column) string { return c.Name }))
	}
	if err != nil {
		return nil, err
	}
	m := &target.last.Modifier
	if m.Since, m.For = closing.Since, closing.For; target.query.Emit != nil {
		m.Emit = map[bool]string{false: "changes", true: "progress"}[target.query.Emit.Progress]
	}
	g := &subgraph{sheet: l, last: newNode(&target.last, l)}
	if g.last.sources = []source{end}; target.block != nil {
		g.sheetName = sheetNameOf(target.block)
	}
	return g, nil
}

// ports gives a superbox its parameters and inlets.
func (s *splitter) ports(block *sqlfront.CreateBlock) (*scope, error) {
	if block == nil {
		return nil, nil
	}
	l, in := s.sheet, &scope{sources: map[string]source{}}
	l.Name = block.Name.Relname
	for _, param := range signatureOf(block).formals {
		if !param.isPort {
			l.Parameters = append(l.Parameters, param.Parameter)
		}
	}
	s.typeParameters(l)
	for _, p := range block.Parameters {
		if !p.IsPort {
			continue
		}
		box := Box{Kind: Inlet, Name: p.Name, Modifier: Modifier{Port: len(l.inlets), Fields: fieldsOf(p.Columns), RowType: last(words(p.Type.GetNames()))}}
		inlet, err := s.add(nil, box)
		if err != nil {
			return nil, err
		}
		l.inlets, in.sources[p.Name] = append(l.inlets, inlet.node), inlet
	}
	return in, nil
}

// outletName gives the alias in the SELECT * FROM x AS alias that ends a superbox.
func outletName(block *sqlfront.CreateBlock) string {
	o := sqlfront.OutlineOf(block.Query.Text)
	if o.From == nil || at(o.Targets, 0).Expression != "*" || !strings.HasSuffix(o.Body, " AS "+quote(o.From.Alias)) {
		return ""
	}
	return o.From.Alias
}

// sheetNameOf gives the sheet that a superbox would be an outlet of, or "".
func sheetNameOf(block *sqlfront.CreateBlock) string {
	if name, ok := strings.CutSuffix(block.Name.Relname, "_"+outletName(block)); ok && outletName(block) != "" {
		return name
	}
	return ""
}

// typeText writes the name of a type in a statement that has been checked.
func typeText(name *pg.TypeName) string {
	if builtIn, err := translate.Type(name, nil); err == nil {
		return builtIn.String()
	}
	return strings.Join(mapped(words(name.Names), sqlfront.QuoteIdentifier), ".") + strings.Repeat("[]", min(len(name.ArrayBounds), 1))
}

func fieldsOf(columns []sqlfront.Column) []Field {
	return mapped(columns, func(c sqlfront.Column) Field {
		return Field{Name: c.Name, Type: typeText(c.Type), NotNull: c.NotNull, Default: unbracketed(c.DefaultText), Generated: unbracketed(c.GeneratedText)}
	})
}

func outputFor(relation *catalog.Relation, options []sqlfront.Option) Box {
	box := Box{Kind: Output, Name: relation.Name, Modifier: Modifier{As: Storage(strings.ToLower(relation.Keyword())), Options: optionsOf(relation, options)}}
	if spec := relation.Options.Quality; len(spec.Options()) > 0 {
		points := func(curve qos.Curve, scale float64) []Point {
			return mapped(curve, func(p qos.Point) Point { return Point{p.X / scale, p.Utility} })
		}
		box.Modifier.QoS = &QoS{points(spec.Latency, microsecondsPerMillisecond), points(spec.Loss, 1), points(spec.Value, 1), spec.Column}
	}
	return box
}

// optionsOf gives options as they were written, or as the catalog has them if they were computed.
func optionsOf(relation *catalog.Relation, written []sqlfront.Option) (options map[string]string) {
	for _, option := range written {
		if strings.HasPrefix(option.Name, "qos_") {
			continue
		}
		if option.Value.GetAConst() == nil {
			option.Text = storedOption(relation, option.Name)
		}
		if options == nil {
			options = map[string]string{}
		}
		options[option.Name] = option.Text
	}
	return options
}

func storedOption(relation *catalog.Relation, name string) string {
	listed := option.List
	if relation.IsConnector() { // no other that can be drawn has options
		listed = func(source *catalog.Relation) []string { return option.ListGenerator(source.Connector.Generator) }
	}
	statements, _ := sqlfront.Parse("ALTER STREAM s SET (" + strings.Join(listed(relation), ", ") + ")")
	alter, ok := at(statements, 0).(*sqlfront.Alter)
	if !ok {
		return ""
	}
	for _, option := range alter.Set {
		if option.Name == name {
			return option.Text
		}
	}
	return ""
}
