package ddl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
)

// checkDriver makes sure that the server has such a kind of source or sink, and that it is the kind of the one it replaces.
func checkDriver(relation, old *catalog.Relation, st *sqlfront.CreateConnector) error {
	known := []string{string(catalog.GeneratorDriver)}
	if relation.Kind == catalog.Sink {
		known = []string{string(catalog.StreamDriver)}
	}
	for _, kind := range kinds.All {
		if relation.Kind == catalog.Source && kind.Source != nil || relation.Kind == catalog.Sink && kind.Sink != nil {
			known = append(known, string(kind.Name))
		}
	}
	switch {
	case !slices.Contains(known, st.Driver):
		refusal := sqlerr.Unsupported("a %s of kind %s", relation.Kind, st.Driver).At(st.DriverLocation)
		if kind := kinds.Find(catalog.Driver(st.Driver)); kind != nil && kind.Instead != "" {
			return refusal.WithHint("%s", kind.Instead)
		}
		return refusal.WithHint("The kinds of %s are: %s.", relation.Kind, strings.Join(known, ", "))
	case old != nil && old.Connector.Driver != relation.Connector.Driver:
		return errCannotChange("the kind", old).At(st.DriverLocation)
	}
	return nil
}

// defineExternal gives a connector to another system its identity and its options.
func defineExternal(c *staging.Change, relation, old *catalog.Relation, options []sqlfront.Option) error {
	if old != nil {
		relation.Connector.Identity = old.Connector.Identity
	} else {
		relation.Connector.Identity = c.NewIdentity(relation.Name)
	}
	return setExternal(c, relation, old, options, nil)
}

func alterExternal(c *staging.Change, relation, old *catalog.Relation, st *sqlfront.Alter) error {
	if err := setExternal(c, relation, old, st.Set, st.Reset); err != nil {
		return err
	}
	if relation.Kind == catalog.Source && relation.Connector.Into != "" {
		if _, _, err := stored.Connector(relation, c.Catalog()); err != nil {
			return option.Locate(err, st.Set)
		}
	}
	return nil
}

// setExternal applies options, and checks them against the owner's privileges, each other and the connector's relation.
func setExternal(c *staging.Change, relation, old *catalog.Relation, set, reset []sqlfront.Option) error {
	if err := c.Options().SetExternal(relation, set, reset); err != nil {
		return err
	}
	if err := checkOwnersPrivileges(c, relation, old); err != nil {
		return err
	}
	spec, err := stored.ConnectorSpec(relation, c.Catalog())
	if validate := kinds.EndOf(relation).Validate; err == nil && validate != nil {
		err = validate(spec)
	}
	return option.Locate(err, slices.Concat(set, reset))
}

// probe connects to the system at a connector's other end, unless the connector's options are as they were.
func probe(c *staging.Change, relation, old *catalog.Relation, options []sqlfront.Option) (driver.Findings, error) {
	if !relation.IsExternal() || old != nil && old.Connector.SameEnd(relation.Connector) {
		return driver.Findings{}, nil
	}
	spec, err := stored.ConnectorSpec(relation, c.Catalog())
	if err != nil {
		return driver.Findings{}, err
	}
	findings, err := c.Probe(relation, func(ctx context.Context) (driver.Findings, error) {
		findings, err := kinds.EndOf(relation).Probe(ctx, spec)
		if _, hasCode := errors.AsType[*sqlerr.Error](err); err != nil && !hasCode {
			err = sqlerr.New(sqlerr.UnableToConnect, "could not connect to %s: %w", relation.Connector.Driver, err)
		}
		return findings, err
	})
	return findings, option.Locate(err, options)
}
