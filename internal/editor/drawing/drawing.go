package drawing

import (
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Env is the database that a drawing is for, and the calling role. Of Caller, only the identity, the path and the zone
// are needed. Nothing is shown that the role may not read.
type Env struct {
	Database *database.Database
	Caller   staging.Caller
	Memo     *Memo // speeds up Check, and may be nil. A deployment never relies on it.
	// Allow, unless it is nil, is called often with the bytes of memory used so far. An error ends the work.
	Allow func(bytes int64) error
}

// Open draws a query, or a script that creates streams, views, superboxes, sources and sinks. Its boxes
// have no positions. An error is a *sqlerr.Error, with an offset into the text.
func Open(env Env, sql string) (*Drawing, error) {
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		return nil, err
	}
	return newChecker(env, nil).open(statements, nil)
}

// OpenRelations draws the definitions of some relations, with their superboxes and, if upstream, all that they read.
func OpenRelations(env Env, names []string, upstream bool) (*Drawing, error) {
	c := newChecker(env, nil)
	statements, tables, err := c.definitionsOf(names, upstream)
	if err != nil {
		return nil, err
	}
	d, err := c.open(statements, tables)
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition()
	}
	return d, nil
}

// Check types every box. It takes any drawing, however malformed.
func Check(env Env, d *Drawing) *Report { return check(env, d, env.Memo).result() }

// Plan returns, in order, the statements that make the database agree with a drawing, and none if it does already. If
// something that would be deployed is not ready, the error is a *Problem. earlier is what Defined returned for an
// earlier version of the drawing: the caller is notified of any of those relations that is left behind.
func Plan(env Env, d *Drawing, earlier ...uint64) ([]Statement, error) {
	c := check(env, d, nil)
	if p := c.firstBlocker(); p != nil {
		return nil, p
	}
	return c.plan(earlier)
}

// Select writes the SELECT that gives the rows at an output port of the root sheet, or those of an
// output box. The streams and the superboxes that it reads have to be deployed. An error is a *Problem.
func Select(env Env, d *Drawing, port Port) (string, error) {
	c := check(env, d, nil)
	n := c.root.byID[port.Box]
	if n == nil {
		return "", c.root.problem("", sqlerr.New(sqlerr.UndefinedObject, `box "%s" does not exist`, port.Box))
	}
	if n.blocker != nil {
		return "", n.blocker
	}
	end := source{at(n.results, port.Port), n, port.Port}
	if n.Kind == Output || n.Kind == Sink {
		end = n.sources[0]
	} else if end.result == nil {
		return "", n.problem("", sqlerr.New(sqlerr.UndefinedObject, "the box has no output port %d", port.Port))
	}
	t := c.newText(n)
	if c.writeQuery(t, end); len(t.problems) > 0 {
		return "", t.problems[0]
	}
	return t.String(), nil
}
