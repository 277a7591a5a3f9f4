// Package script generates the statements with which package differential tests DDL, constraints and indexes.
//
// Each statement is drawn to suit the Catalog as PostgreSQL has it at that moment, so most succeed. Names and values
// come from small pools, so some rightly fail. None has a result that depends on the order in which rows are stored,
// except as its Step says.
package script

import (
	"fmt"
	"math/rand/v2"
)

// Session is the state of the transaction, as the protocol reports it.
type Session byte

// The states of a session.
const (
	Idle    Session = 'I'
	Open    Session = 'T'
	Aborted Session = 'E'
)

// Generator draws the steps of one script.
type Generator struct {
	// Settings are those of every session of the script.
	Settings string

	random  *rand.Rand
	catalog *Catalog
	session Session

	// These hold for the whole script.
	restarts bool
	floods   bool // it may insert over a thousand rows at once
	// onCommit is the clause that temporary tables may have. If that empties them, they are no parents, since
	// PostgreSQL would refuse the child only at COMMIT.
	onCommit string

	planned    []Step   // these come next
	isFilling  bool     // the last step has created a table, which is to get rows
	retyped    []string // the columns, in the statement that is being drawn
	statements []Column // for each that has been prepared, what its parameter is compared with
	savepoints int
	catchUpIn  int // steps, while old reads wait
}

// New begins the script of a seed.
func New(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 1))}
	g.restarts, g.floods, g.onCommit = g.percent(40), g.percent(30), g.oneOf(dropOnCommit, emptyOnCommit)
	g.Settings = fmt.Sprintf("SET TimeZone = '%s'; SET search_path = %s", g.oneOf("UTC", "America/New_York"), g.oneOf("public", "s1, public", "public, s2, s1"))
	g.planned = []Step{define("CREATE SCHEMA s1"), define("CREATE TYPE e1 AS ENUM ('m', 'z', 'a', 'q')")}
	return g
}

// Next draws a step that suits the state in which the earlier ones have left PostgreSQL.
func (g *Generator) Next(catalog *Catalog, session Session) Step {
	g.catalog, g.session = catalog, session
	switch {
	case session == Aborted:
		g.planned, g.isFilling = nil, false
		return g.rollBack()
	case len(g.planned) > 0:
		step := g.planned[0]
		g.planned = g.planned[1:]
		return step
	case g.isFilling && len(catalog.tables()) > 0:
		g.isFilling = false
		return g.fill(catalog.tables()[len(catalog.tables())-1])
	case len(catalog.tables()) < 2:
		return g.createTable()
	case g.catchUpIn > 0:
		return g.behindSnapshot()
	}
	return g.weighted([]option{
		{28, g.read}, {27, g.write}, {10, g.control}, {2, g.audit},
		{1, g.takeSnapshot}, {1, g.restart}, {1, g.upkeep}, {2, g.batch}, {4, g.prepared}, {2, g.cursor},
		{3, g.createTable}, {1, g.copyTable}, {11, g.alterTable}, {6, g.createIndex}, {3, g.createView},
		{3, g.rename}, {2, g.drop}, {1, g.defineEnum}, {1, g.defineOther},
	})
}

func (g *Generator) audit() Step { return Step{Kind: Audit} }

func (g *Generator) upkeep() Step {
	if g.session != Idle {
		return g.read()
	}
	return Step{Kind: Upkeep, SQL: g.oneOf("CHECKPOINT", "VACUUM FULL")}
}

func (g *Generator) restart() Step {
	if !g.restarts {
		return g.read()
	}
	g.planned = append(g.planned, g.audit())
	return Step{Kind: pick(g, []Kind{Restart, Crash})}
}
