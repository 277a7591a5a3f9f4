package fromclause

import (
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
)

// Context is what a query can name, at one place in a statement.
type Context struct {
	Text  resolve.Text
	Scope *scope.Scope // the columns of enclosing queries
	CTEs  *CTEs
	// Locking is what applies to the FROM clause that is being read, or what a query that is to be translated inherits.
	Locking *Locking
}

// With adds some names to a context.
func (c Context) With(names scope.Names) Context {
	c.Scope = c.Scope.With(names)
	return c
}

// CTEs is the queries of one WITH clause, or the ports of a superbox. A nil CTEs has none.
type CTEs struct {
	parent *CTEs
	byName map[string]cte
}

type cte struct {
	rows  rel.Relation
	width int // the columns after so many are hidden
}

// Nested makes an empty level inside this one.
func (c *CTEs) Nested() *CTEs { return &CTEs{parent: c, byName: map[string]cte{}} }

// Define gives a name to a relation, of whose columns the first width are visible.
func (c *CTEs) Define(name string, rows rel.Relation, width int) { c.byName[name] = cte{rows, width} }

// Defines reports whether this level has a name.
func (c *CTEs) Defines(name string) bool {
	_, ok := c.byName[name]
	return ok
}

func (c *CTEs) find(name string) (cte, bool) {
	for ; c != nil; c = c.parent {
		if found, ok := c.byName[name]; ok {
			return found, true
		}
	}
	return cte{}, false
}
