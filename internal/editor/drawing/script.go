package drawing

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// script is the statements that are being opened, each drawn by itself.
type script struct {
	inputs     []*Box // the inputs that define a stream, have a generator, or are asked for by name
	superboxes []*subgraph
	queries    []*subgraph
	sinks      []*sqlfront.CreateConnector
}

// open draws statements, and an input for each of some tables.
func (c *checker) open(statements []sqlfront.Statement, tables []string) (*Drawing, error) {
	s := &script{inputs: mapped(tables, func(name string) *Box { return &Box{Kind: Input, Name: name} })}
	for _, statement := range statements {
		if err := c.read(s, statement); !c.charge(boxSize) {
			return nil, c.halt
		} else if err != nil {
			return nil, err
		}
	}
	return s.assemble(), nil
}

func (c *checker) read(s *script, statement sqlfront.Statement) error {
	if alter, ok := statement.(*sqlfront.Alter); ok && s.pause(alter) {
		return nil
	}
	relation, err := c.accept(statement)
	if err != nil {
		return err
	}
	switch st := statement.(type) {
	case *sqlfront.CreateConnector:
		s.addConnector(st, relation)
		return nil
	case *sqlfront.CreateStream:
		if len(st.Constraints) > 0 || slices.ContainsFunc(st.Columns, exceedsField) {
			return sqlerr.New(sqlerr.FeatureNotSupported, `stream "%s" cannot be drawn, because it has a constraint, an identity or a collation`, relation.Name).
				WithHint("Run its statement first, and open the rest.")
		}
		if st.Query == nil {
			s.inputs = append(s.inputs, &Box{Kind: Input, Name: relation.Name, Modifier: Modifier{
				Fields: fieldsOf(st.Columns), RowType: last(words(st.OfType.GetNames())), Options: optionsOf(relation, st.Options),
			}})
			return nil
		}
	}
	g, err := c.draw(statement, relation)
	if err != nil {
		return err
	}
	if g.sheet.isRoot {
		s.queries = append(s.queries, g)
	} else {
		s.superboxes = append(s.superboxes, g)
	}
	return nil
}

// exceedsField reports whether a column has more than a Field can say.
func exceedsField(c sqlfront.Column) bool {
	return c.Collation != nil || c.Identity != nil || len(c.Constraints) > 0
}

// accept checks a statement as the server would, and gives what it defines, if anything.
func (c *checker) accept(statement sqlfront.Statement) (*catalog.Relation, error) {
	query, ok := statement.(*sqlfront.Query)
	if !ok {
		return c.forecast.Define(statement)
	}
	plan, err := translate.Query(query, c.forecast.Environment())
	if err != nil {
		return nil, err
	}
	return nil, c.forecast.CheckRead(plan.Uses)
}

func (s *script) addConnector(st *sqlfront.CreateConnector, relation *catalog.Relation) {
	if st.Kind == sqlfront.DataSink {
		s.sinks = append(s.sinks, st)
		return
	}
	stream := st.Into.Relname
	g := &Generator{
		Options:     optionsOf(relation, st.Options),
		Expressions: mapped(sqlfront.OutlineOf(st.Query.Text).Targets, func(t sqlfront.Target) string { return t.Expression }),
	}
	if relation.Name != defaultGenerator(stream) {
		g.Name = relation.Name
	}
	i := slices.IndexFunc(s.inputs, func(input *Box) bool { return input.Name == stream && input.Modifier.Generator == nil })
	if i < 0 {
		i, s.inputs = len(s.inputs), append(s.inputs, &Box{Kind: Input, Name: stream})
	}
	s.inputs[i].Modifier.Generator = g
}

// pause applies an ALTER SOURCE … PAUSE to a generator of the script, and reports whether it is one.
func (s *script) pause(st *sqlfront.Alter) bool {
	for _, input := range s.inputs {
		if g := input.Modifier.Generator; st.Pause && g != nil && cmp.Or(g.Name, defaultGenerator(input.Name)) == st.Name.Relname {
			g.Paused = true
			return true
		}
	}
	return false
}

// collector gathers stored definitions, each after those that it uses.
type collector struct {
	catalog  *catalog.Snapshot
	role     access.RoleID
	upstream bool
	sources  map[uint64][]*catalog.Relation // by the stream that they feed
	outlets  map[string][]*catalog.Relation // superboxes, by the sheet that they may be outlets of
	seen     map[uint64]bool
	list     []*catalog.Relation
}

// definitionsOf gives the statements that would create some relations again, and the names of those that a drawing can only read.
func (c *checker) definitionsOf(names []string, upstream bool) (statements []sqlfront.Statement, tables []string, err error) {
	defs := newCollector(c.forecast.Before, c.env.Caller.Current, upstream)
	for _, name := range names {
		switch relation := defs.catalog.Labelled(name); {
		case relation == nil || !relation.IsInNetwork() && !isSuperbox(relation):
			return nil, nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name)
		case !defs.catalog.MayInspect(defs.role, relation):
			return nil, nil, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for %s %s", relation.Target().Noun, name)
		case ddl.CheckDrawable(relation, defs.catalog) != nil:
			return nil, nil, ddl.CheckDrawable(relation, defs.catalog)
		case relation.Kind == catalog.Table:
			tables = append(tables, relation.Name)
		default:
			defs.add(relation)
		}
	}
	for _, relation := range defs.list {
		if relation.Kind == catalog.Stream && (len(defs.catalog.Parts(relation)) > 0 || slices.ContainsFunc(relation.Columns, hasCollation)) {
			tables = append(tables, relation.Name) // as with a table, the drawing reads it and leaves its definition alone
			continue
		}
		sql := deparse.CreateStatement(relation, c.before())
		parsed, err := sqlfront.Parse(sql)
		if err != nil {
			return nil, nil, err
		}
		if statements = append(statements, parsed[0]); relation.Kind == catalog.Source && relation.Connector.Paused {
			statements = append(statements, parsed[1])
		}
	}
	return statements, tables, nil
}

func hasCollation(column catalog.Column) bool { return column.Collation != "" }

func newCollector(among *catalog.Snapshot, role access.RoleID, upstream bool) *collector {
	defs := &collector{among, role, upstream, map[uint64][]*catalog.Relation{}, map[string][]*catalog.Relation{}, map[uint64]bool{}, nil}
	for _, relation := range among.Members(catalog.PublicSchema) {
		if relation.Kind == catalog.Source && !relation.Connector.ReachesOut() {
			defs.sources[relation.Connector.Into] = append(defs.sources[relation.Connector.Into], relation)
		} else if name := sheetOf(relation); name != "" {
			defs.outlets[name] = append(defs.outlets[name], relation)
		}
	}
	return defs
}

func sheetOf(relation *catalog.Relation) string {
	if !isSuperbox(relation) || !strings.Contains(relation.Name, "_") {
		return ""
	}
	block, err := storedBlock(relation)
	if err != nil {
		return ""
	}
	return sheetNameOf(block)
}

func (c *collector) add(relation *catalog.Relation) {
	if c.seen[relation.ID] {
		return
	}
	// The outlets of a sheet come together, in the order of their ports.
	together := c.outlets[sheetOf(relation)]
	if together == nil {
		together = []*catalog.Relation{relation}
	}
	for _, r := range together {
		c.seen[r.ID] = true
	}
	for _, r := range together {
		if r != relation && !c.mayOpen(r) {
			continue
		}
		if r.Query != nil {
			for _, id := range r.Query.Uses {
				c.addUsed(c.catalog.ByID(id), r.Kind == catalog.Sink)
			}
		}
		c.list = append(c.list, r)
	}
	for _, source := range c.sources[relation.ID] {
		c.addUsed(source, true)
	}
}

func (c *collector) addUsed(used *catalog.Relation, always bool) {
	drawable := used != nil && used.Kind != catalog.Table && (isSuperbox(used) || used.IsInNetwork())
	if drawable && (always || c.upstream || isSuperbox(used)) && c.mayOpen(used) {
		c.add(used)
	}
}

// mayOpen is false of a definition that the role may not see or could not have written, and of one that cannot be drawn.
func (c *collector) mayOpen(r *catalog.Relation) bool {
	return ddl.CheckDrawable(r, c.catalog) == nil && c.catalog.MayInspect(c.role, r) &&
		(r.Query == nil || c.catalog.CheckRead(c.role, r.Query.Uses, c.catalog) == nil)
}
