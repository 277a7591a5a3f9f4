// Package script generates the statements with which package differential tests DDL, constraints and indexes.
//
// Each statement is drawn to suit the Catalog as PostgreSQL has it at that moment, so most succeed. Names and values
// come from small pools, so some rightly fail. None has a result that depends on the order in which rows are stored,
// except as its Step says.
package script

import (
	"fmt"
	"math/rand/v2"

	"aurora-sql/internal/base/lists"
)

// Kind says how a step is run.
type Kind int

// The kinds of steps. Those from CatchUp on have no SQL.
const (
	Define  Kind = iota // may change the catalog, as a rollback does too
	Write               // changes rows, or a setting of the transaction
	Read                // is shaped to use an index
	Upkeep              // is sent only to our server, and changes only how it stores things
	OldRead             // is answered by PostgreSQL now, and by us at the next CatchUp, under a snapshot that is taken now
	CatchUp             // runs the old reads
	Audit               // compares the catalogs, and the rows of all relations
	Restart             // stops our server, and starts it again
	Crash               // does so with only what it had synced
)

// Step is a line of a script.
type Step struct {
	Kind Kind
	SQL  string
	// Ordered says that the order of the rows counts.
	Ordered bool
	// AnyRow says that several rows may fail in different ways, and any of them may be met first.
	AnyRow bool
	// AnyError says that the statement has several parts, of which any that is wrong may be found out first.
	AnyError bool
	// Transient says that a key may be repeated only midway, which PostgreSQL refuses or not by the order of the rows.
	Transient bool
	// Orphans says that it may update a row that breaks a NOT VALID foreign key. PostgreSQL refuses that if the
	// transaction has written the row before, even if the key stays as it is.
	Orphans bool
	// Refresh says that PostgreSQL has to bring its materialized views up to date first.
	Refresh bool
}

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

	random   *rand.Rand
	catalog  *Catalog
	session  Session
	floods   bool
	restarts bool
	// onCommit is the clause that temporary tables may have. If that empties them, they are no parents, since
	// PostgreSQL would refuse the child only at COMMIT.
	onCommit   string
	isFilling  bool // the last step has created a table, which is to get rows
	planned    []Step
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
		{28, g.read}, {27, g.write}, {10, g.control}, {2, g.audit}, {1, g.takeSnapshot}, {1, g.restart}, {1, g.upkeep}, {2, g.batch}, {4, g.prepared}, {2, g.cursor},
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

// batch is a message of several statements, which outside a block are one transaction.
func (g *Generator) batch() Step {
	steps := []Step{g.write(), g.weighted([]option{{3, g.alterTable}, {1, g.createIndex}, {1, g.write}}), g.write()}
	batch := define("%s; %s; %s", steps[0].SQL, steps[1].SQL, steps[2].SQL)
	batch.AnyError, batch.Transient, batch.Orphans = true, true, true
	return batch
}

func (g *Generator) restart() Step {
	if !g.restarts {
		return g.read()
	}
	g.planned = append(g.planned, g.audit())
	return Step{Kind: pick(g, []Kind{Restart, Crash})}
}

func (g *Generator) control() Step {
	if g.session == Idle {
		g.savepoints = 0
		if g.percent(70) {
			g.planned = append(g.planned, g.savepoint())
		}
		return write("BEGIN%s", g.sometimes(20, " ISOLATION LEVEL REPEATABLE READ"))
	}
	return g.weighted([]option{
		{3, g.savepoint}, {2, g.rollBack}, {5, func() Step { return define("COMMIT").overRows() }},
		{1, func() Step { return write("RELEASE p%d", g.between(1, max(g.savepoints, 1))) }},
		{2, func() Step { return write("SET CONSTRAINTS ALL %s", g.oneOf("DEFERRED", "IMMEDIATE")).overRows() }},
	})
}

func (g *Generator) savepoint() Step {
	g.savepoints++
	return write("SAVEPOINT p%d", g.savepoints)
}

func (g *Generator) rollBack() Step {
	if g.savepoints == 0 || g.percent(20) {
		return define("%s", g.oneOf("ROLLBACK", "ROLLBACK", "COMMIT")).overRows()
	}
	if g.percent(25) {
		g.savepoints = g.between(1, g.savepoints)
	}
	return define("ROLLBACK TO p%d", g.savepoints)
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

func define(format string, args ...any) Step {
	return Step{Kind: Define, SQL: fmt.Sprintf(format, args...)}
}

func write(format string, args ...any) Step {
	return Step{Kind: Write, SQL: fmt.Sprintf(format, args...)}
}

func (s Step) overRows() Step {
	s.AnyRow = true
	return s
}
