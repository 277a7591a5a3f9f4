package ddl

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
)

// maxSecretSize is ample for a chain of certificates.
const maxSecretSize = 1 << 20

func setSecret(c *staging.Change, st *sqlfront.SetSecret) error {
	switch {
	case len(st.Value) > maxSecretSize:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a secret can be at most %s long", bytesize.Format(maxSecretSize)).At(st.ValueLocation)
	case st.Value == driver.Hidden:
		return sqlerr.New(sqlerr.InvalidParameterValue, "a secret cannot be %s", driver.Hidden).At(st.ValueLocation).
			WithHint("SHOW CREATE hides a secret's value. Write the value itself.")
	}
	name := st.Name
	if st.Create {
		schema, err := c.CreationSchema(name)
		if err != nil {
			return err
		}
		if exists := c.Catalog().LookupSecret(schema, name.Relname) != nil; !exists || !st.OrReplace {
			return createSecret(c, st, schema, exists)
		}
		name = &pg.RangeVar{Schemaname: schema, Relname: name.Relname, Location: name.Location}
	}
	old, err := c.FindOwned(sqlfront.Secret, name)
	if st.IfExists && sqlerr.Is(err, sqlerr.UndefinedObject) {
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	} else if err != nil || old.SecretValue == st.Value {
		return err
	}
	secret, before := old.Copy(), c.Catalog()
	secret.SecretValue = st.Value
	c.Put(secret)
	for _, user := range before.Users(old) {
		if err := checkSecretsUser(c, user, secret, before); err != nil {
			cause := sqlerr.From(err)
			return sqlerr.New(cause.Code, `cannot change secret "%s", because of %s "%s": %w`, secret.Name, user.Kind, user.Name, cause).
				WithDetail("%s", cause.Detail).WithHint("%s", cause.Hint)
		}
	}
	return nil
}

func createSecret(c *staging.Change, st *sqlfront.SetSecret, schema string, exists bool) error {
	switch {
	case exists && st.IfNotExists:
		c.Notice(sqlerr.New(sqlerr.DuplicateObject, `secret "%s" already exists, skipping`, st.Name.Relname))
	case exists:
		return sqlerr.New(sqlerr.DuplicateObject, `secret "%s" already exists`, st.Name.Relname).WithHint("ALTER SECRET gives it a new value.")
	default:
		c.Add(&catalog.Relation{ID: c.Catalog().NextID(), Schema: schema, Name: st.Name.Relname, Kind: catalog.Secret, Time: catalog.ByCommitTime, SecretValue: st.Value})
	}
	return nil
}

// checkSecretsUser checks a secret's new value as that of each option in which a connector has it. It does not probe, since
// a new password may be stored before the other system takes it.
func checkSecretsUser(c *staging.Change, user, secret *catalog.Relation, before *catalog.Snapshot) error {
	if !slices.Contains(user.Connector.Secrets(), secret.ID) {
		return nil
	}
	for _, declared := range kinds.EndOf(user).Options {
		if user.Connector.Options[declared.Name].Secret != secret.ID {
			continue
		}
		err := declared.Check(secret.SecretValue)
		if err == nil && declared.Type != driver.Password {
			err = checkPasswordsMayMove(c, user)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(checkFixed(user, before, user, c.Catalog()), stored.CheckOptions(user, c.Catalog()))
}

// findSecret finds a secret that the caller is to use.
func findSecret(c *staging.Change, name *pg.RangeVar) (*catalog.Relation, error) {
	secret, err := c.Find(sqlfront.Secret, name)
	if err != nil {
		return nil, err
	}
	return secret, c.Catalog().Check(c.Caller().Current, secret, access.Usage)
}

// useSecrets makes a connector depend on the secrets that its options name now, and on no others.
func useSecrets(c *staging.Change, connector *catalog.Relation) {
	others := slices.DeleteFunc(slices.Clone(connector.Query.Uses), func(id uint64) bool { return c.Catalog().ByID(id).Kind == catalog.Secret })
	connector.Query.Uses = append(connector.Connector.Secrets(), others...)
}

// checkPasswordsMayMove is for a change to a connector's options, which could send its passwords to a host of the caller's
// own. The caller must be entitled to each: as a user of its secret, or as the role that gave it.
func checkPasswordsMayMove(c *staging.Change, connector *catalog.Relation) error {
	caller, values := c.Caller().Current, connector.Connector.Options
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values[name]; {
		case value.Secret != 0:
			if err := c.Catalog().Check(caller, c.Catalog().ByID(value.Secret), access.Usage); err != nil {
				return err
			}
		case value.GivenBy != access.Public && !c.Policy().HasRightsOf(caller, value.GivenBy):
			return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for the password in option "%s"`, name).
				WithDetail("Another role has given it, and other options could send it elsewhere.").
				WithHint("Give that option again in the same statement, or reset it.")
		}
	}
	return nil
}
