package stored

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/check"
	"aurora-sql/translate"
)

// TargetChecks translates the checks of the relation that a source or a sink writes to. It refuses the constraints that
// only a session can enforce. A connector applies changes in an order that another system has chosen, and cuts them into
// commits as it likes, so a foreign key would have it reject rows by chance.
func TargetChecks(connector *catalog.Relation, env *translate.Env) ([]check.Constraint, error) {
	target := env.Catalog.ByID(connector.Connector.Into)
	refuse := func(what, name string) *sqlerr.Error {
		return sqlerr.Unsupported("%s on a %s that a %s writes to", what, target.Kind, connector.Kind).
			WithDetail(`Constraint "%s" concerns "%s", which %s "%s" writes to.`, name, target.Name, connector.Kind, connector.Name)
	}
	if keys := append(env.Catalog.PartsOfKind(target, catalog.ForeignKey), env.Catalog.Referrers(target)...); len(keys) > 0 {
		return nil, refuse("a foreign key", keys[0].Name).WithHint("A materialized view with NOT EXISTS can list the rows that have no parent.")
	}
	checks, err := translate.Checks(target, env)
	for _, c := range checks {
		if name, needs := builtin.NeedsSession(c.Condition); needs {
			return nil, refuse("a check that calls "+name, c.Name)
		}
	}
	return checks, err
}
