package script

import "fmt"

// These reads are planned before other steps, and give their rows after them.

// prepared prepares a statement, or runs one that earlier DDL may have outdated.
func (g *Generator) prepared() Step {
	if len(g.statements) > 0 && g.percent(75) {
		at := g.between(max(len(g.statements)-3, 0), len(g.statements)-1)
		return Step{Kind: Read, SQL: fmt.Sprintf("EXECUTE q%d(%s)", at, g.ordinary(g.statements[at])), AnyError: true}
	}
	t := g.table()
	s := g.search(t)
	if s.equal != "" {
		s.equal += " AND "
	}
	g.statements = append(g.statements, s.rest[0])
	return write("PREPARE q%d AS SELECT count(*) FROM %s WHERE %s%s %s $1", len(g.statements)-1, t.Name, s.equal, s.rest[0].Name, g.oneOf("=", "<", ">="))
}

// cursor must see the writes of its transaction that came before it, and none that come after.
func (g *Generator) cursor() Step {
	if g.session == Idle {
		return g.read()
	}
	t := g.table()
	read := g.readOf(t, g.catalog.tables())
	fetch := Step{Kind: Write, SQL: "FETCH ALL c; CLOSE c", Ordered: read.Ordered}
	g.planned = append(g.planned, g.writeTo(t), g.writeTo(t), fetch)
	return write("DECLARE c CURSOR FOR %s", read.SQL)
}
