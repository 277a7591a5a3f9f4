package stored

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/connector/generator"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Connector is Plan for a source or a sink.
func Connector(relation *catalog.Relation, among *catalog.Snapshot) (plan *translate.ConnectorPlan, at eval.Env, err error) {
	at = eval.Env{Style: relation.Query.Style, Now: relation.Query.Time, Seed: uint64(relation.Query.Time) ^ relation.ID}
	if at.Zone, err = datetime.LoadZone(relation.Query.TimeZone); err != nil {
		return nil, at, err
	}
	switch env := Environment(among, &at); {
	case relation.Kind == catalog.Sink:
		plan, err = translate.Sink(relation, env)
	case relation.Connector.Driver != catalog.GeneratorDriver:
		plan, err = translate.Source(relation, nil, env)
	default:
		if plan, err = translate.Generator(relation, nil, env); err == nil {
			err = generator.CheckWalks(relation, plan)
		}
	}
	if target := among.ByID(relation.Connector.Into); err == nil && target != nil {
		if plan.Generated, err = translate.Generated(target, among); err == nil {
			plan.Checks, err = TargetChecks(relation, Environment(among, &at))
		}
	}
	if err != nil {
		return nil, at, sqlerr.From(err).WithoutPosition()
	}
	return plan, at, nil
}

// CheckOptions makes sure that the options of a connector to another system suit each other, and its relation.
func CheckOptions(relation *catalog.Relation, among *catalog.Snapshot) error {
	spec, err := ConnectorSpec(relation, among)
	if spec == nil {
		return err
	}
	if validate := kinds.EndOf(relation).Validate; err == nil && validate != nil {
		err = validate(spec)
	}
	return spec.Options.Conceal(err)
}

// ConnectorAsOwner is Connector for one that is about to run. It first checks its owner's privileges.
func ConnectorAsOwner(relation *catalog.Relation, among *catalog.Snapshot) (*translate.ConnectorPlan, eval.Env, error) {
	if err := connector.CheckPrivileges(relation, among.Owner(relation), among); err != nil {
		return nil, eval.Env{}, err
	}
	return Connector(relation, among)
}
