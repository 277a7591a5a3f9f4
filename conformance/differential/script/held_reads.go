package script

import (
	"fmt"

	"aurora-sql/internal/base/lists"
)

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

func (g *Generator) takeSnapshot() Step {
	shared := lists.Filter(g.catalog.Relations, func(r *Relation) bool { return !r.Temporary })
	if g.session != Idle || len(shared) == 0 {
		return g.read()
	}
	for range 6 {
		step := g.readOf(pick(g, shared), shared)
		step.Kind = OldRead
		g.planned = append(g.planned, step)
	}
	g.catchUpIn = g.between(3, 12)
	return g.Next(g.catalog, g.session)
}

// behindSnapshot draws a step after which the old reads still mean what they did.
func (g *Generator) behindSnapshot() Step {
	if g.catchUpIn--; g.catchUpIn == 0 {
		return Step{Kind: CatchUp}
	}
	return g.weighted([]option{{12, g.write}, {2, g.control}, {2, g.createIndex}, {1, g.dropIndex}, {2, func() Step {
		t := g.table()
		return define("ALTER TABLE %s %s", t.Name, g.oneOf("ADD x int DEFAULT 7", "ADD y text", g.constraintAction(t))).overRows()
	}}})
}
