package staging

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate"
)

// CheckCallable refuses a routine whose name belongs to another kind of routine. The kind decides how a call's arguments
// are read, so all overloads of a name must share it.
func (c *Change) CheckCallable(block *catalog.Relation) error {
	name := block.CalledName()
	var other catalog.Kind
	switch routines, named := c.Catalog().FindRoutines(c.Path(), block.Schema, name), c.Catalog().Lookup(block.Schema, name); {
	case len(routines) > 0:
		other = routines[0].Kind
	case named != nil && named.Kind == catalog.Superbox:
		other = named.Kind
	case translate.IsReserved(name):
		other = "built-in function"
	case aggregate.IsAggregate(name):
		other = catalog.Aggregate
	case builtin.Exists(name):
		other = catalog.Function
	}
	if other != "" && other != block.Kind {
		return sqlerr.Unsupported("giving %s %s the name of another kind of routine", block.Kind, name).
			WithHint("The name belongs to: %s. Choose another.", other)
	}
	return nil
}
