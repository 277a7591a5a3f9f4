package rebuild

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// checkCallingParts sees to the indexes and the checks that call a function which is being replaced, directly or not.
func checkCallingParts(c *staging.Change, function *catalog.Relation) error {
	env := c.Environment()
	env.Catalog = c.Catalog().With(function)
	for _, called := range append(c.Catalog().Dependents(function), function) {
		for _, part := range c.Catalog().Users(called) {
			switch {
			case called.Routine == nil:
			case part.Kind == catalog.Index: // its rows would be filed under keys that they no longer have
				return sqlerr.New(sqlerr.ObjectInUse, `cannot replace %s "%s", because index "%s" uses it`, function.Kind, function.Name, part.Name).
					WithHint("Drop the index first.")
			case part.Kind == catalog.Check:
				if _, err := translate.Check(env.Catalog.ByID(part.Of), part, env); err != nil {
					return errBreaks("replace", function, part, err)
				}
				c.Put(part.Copy()) // so that the sources and sinks of its relation start again, with the new function
			}
		}
	}
	return nil
}
