package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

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
		return errCannotChange(old, "the kind").At(st.DriverLocation)
	}
	return nil
}

// defineExternal gives a connector to another system its identity and its options.
func defineExternal(c *staging.Change, relation, old *catalog.Relation, options []sqlfront.Option) error {
	if old != nil {
		relation.Connector.Identity, relation.Connector.Refreshes = old.Connector.Identity, old.Connector.Refreshes
	} else {
		relation.Connector.Identity = c.NewIdentity(relation.Name)
	}
	return setExternal(c, relation, old, options, nil)
}

func alterExternal(c *staging.Change, relation, old *catalog.Relation, st *sqlfront.Alter) error {
	if err := setExternal(c, relation, old, st.Set, st.Reset); err != nil {
		return err
	}
	_, _, err := stored.Connector(relation, c.Catalog())
	return err
}

// setExternal applies options, and checks them against the owner's privileges, each other and the connector's relation.
func setExternal(c *staging.Change, relation, old *catalog.Relation, set, reset []sqlfront.Option) error {
	var oldValues map[string]catalog.OptionValue
	if old != nil {
		oldValues = old.Connector.Options
	}
	author := option.Author{Role: c.Caller().Current, Secret: func(name *pg.RangeVar) (*catalog.Relation, error) { return findSecret(c, name) }}
	if err := c.Options().SetExternal(relation, oldValues, set, reset, author); err != nil {
		return err
	}
	useSecrets(c, relation)
	err := checkOwnersPrivileges(c, relation, old)
	switch {
	case err != nil || old == nil:
	case old.Connector.SameEnd(relation.Connector):
		relation.Connector.Options = oldValues
	default:
		err = cmp.Or(checkFixed(old, c.Catalog(), relation, c.Catalog()), checkPasswordsMayMove(c, relation))
	}
	if err == nil {
		err = stored.CheckOptions(relation, c.Catalog())
	}
	return option.Locate(err, slices.Concat(set, reset))
}

// checkFixed refuses a change to an option on which a connector's progress depends. A password in one may change.
func checkFixed(old *catalog.Relation, before *catalog.Snapshot, relation *catalog.Relation, after *catalog.Snapshot) error {
	was, errWas := kinds.OptionsOf(old, before)
	is, errIs := kinds.OptionsOf(relation, after)
	if err := cmp.Or(errWas, errIs); err != nil {
		return err
	}
	for _, declared := range is.Declared {
		if name := declared.Name; declared.Fixed && declared.Show(was.Text(name)) != declared.Show(is.Text(name)) {
			return errCannotChange(old, `option "%w"`, driver.OptionName(name))
		}
	}
	return nil
}

// probe connects to the system at a connector's other end, unless the connector's options are as they were. The
// driver is not told of the mirrors that are being refreshed.
func probe(c *staging.Change, relation, old *catalog.Relation, options []sqlfront.Option, refreshed []*catalog.Relation) (driver.Findings, error) {
	if !relation.Connector.ReachesOut() || old != nil && old.Connector.SameEnd(relation.Connector) {
		return driver.Findings{}, nil
	}
	spec, err := stored.ConnectorSpec(relation, c.Catalog())
	if err != nil {
		return driver.Findings{}, err
	}
	spec.Mirrors = slices.DeleteFunc(spec.Mirrors, func(mirror *catalog.Relation) bool {
		return slices.Contains(refreshed, c.Catalog().ByID(mirror.ID))
	})
	findings, err := c.Probe(relation, spec)
	return findings, option.Locate(err, options)
}
