package drawing

import (
	"aurora-sql/internal/database"
	"aurora-sql/internal/sqlerr"
)

// Env is the database that a drawing is for, and who asks. Of Caller, only the identity, the path and
// the zone are needed. Nothing is shown of what that role may not read.
type Env struct {
	Database *database.Database
	Caller   database.Caller
}

// Open draws a query, or a script that creates streams, views, superboxes, sources and sinks. Its boxes
// have no positions. An error is a *sqlerr.Error, with an offset into the text.
func Open(env Env, sql string) (*Drawing, error) { return nil, sqlerr.Unsupported("opening SQL") }

// OpenRelations draws the definitions of some relations and, if upstream, of all that they read.
func OpenRelations(env Env, names []string, upstream bool) (*Drawing, error) {
	return nil, sqlerr.Unsupported("opening a relation")
}

// Check types every box. It takes any drawing, however malformed.
func Check(env Env, d *Drawing) *Report { return &Report{} }

// Plan gives the statements that make the database agree with a drawing, in order, and none if it does
// already. If something that would be deployed is not ready, the error is a *Problem.
func Plan(env Env, d *Drawing) ([]Statement, error) { return nil, sqlerr.Unsupported("planning") }

// Select writes the SELECT that gives the rows at an output port of the root sheet, or those of an
// output box. The streams and the superboxes that it reads have to be deployed. An error is a *Problem.
func Select(env Env, d *Drawing, at Port) (string, error) { return "", sqlerr.Unsupported("planning") }
