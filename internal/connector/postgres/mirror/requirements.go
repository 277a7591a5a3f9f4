package mirror

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/sqlfront"
)

// This file has what the source needs of PostgreSQL. Each error's hint is the statement that mends it.

const (
	oldestVersion = 13
	// From this version on, publishing a table with REPLICA IDENTITY FULL and a generated column makes its UPDATE fail.
	strictAboutGenerated = 18_0000
)

func mend(err *sqlerr.Error, statement string, args ...any) *sqlerr.Error {
	return err.WithHint("In PostgreSQL, run: "+statement+".", args...)
}

var quote = sqlfront.QuoteIdentifier

func (s *session) checkServer(ctx context.Context, spec *driver.Spec) error {
	if s.majorVersion() < oldestVersion {
		return sqlerr.Unsupported("mirroring PostgreSQL %s", s.ParameterStatus("server_version")).WithHint("It needs version %d or later.", oldestVersion)
	}
	server, err := queryOne[struct {
		User           string `json:"user"`
		Database       string `json:"database"`
		Level          string `json:"level"`
		IsStandby      bool   `json:"is_standby"`
		MayCreate      bool   `json:"may_create"`
		HasPublication bool   `json:"has_publication"`
		Slots          int    `json:"slots"`
		OthersSlots    int    `json:"others_slots"`
	}](ctx, s, `SELECT json_build_object('user', current_user, 'database', current_database(), 'level', current_setting('wal_level'),
		'is_standby', pg_is_in_recovery(), 'may_create', has_database_privilege(current_database(), 'CREATE'),
		'has_publication', EXISTS (SELECT FROM pg_publication WHERE pubname = `+connect.Literal(s.publication)+`),
		'slots', current_setting('max_replication_slots')::int,
		'others_slots', (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> `+connect.Literal(s.slot)+`))`)
	switch {
	case err != nil:
		return err
	case server.IsStandby:
		return sqlerr.Unsupported("mirroring a standby").WithHint("Connect to the primary.")
	case server.Level != "logical":
		return mend(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "PostgreSQL has wal_level = %s, and a mirror needs wal_level = logical", server.Level),
			"ALTER SYSTEM SET wal_level = logical; then restart it")
	case server.OthersSlots >= server.Slots:
		return mend(sqlerr.New(sqlerr.ConfigurationLimitExceeded, "all %d of PostgreSQL's replication slots are in use", server.Slots),
			"ALTER SYSTEM SET max_replication_slots = %d; then restart it", server.Slots+10)
	}
	sender, err := open(ctx, spec, replication) // hosted services grant this in ways of their own, so it is simply tried
	if sqlerr.Is(err, sqlerr.InsufficientPrivilege) {
		return mend(sqlerr.New(sqlerr.InsufficientPrivilege, `PostgreSQL's user "%s" lacks the attribute REPLICATION`, server.User), "ALTER ROLE %s REPLICATION", quote(server.User))
	} else if err != nil {
		return err
	}
	switch sender.close(); {
	case server.HasPublication:
	case !s.publishes:
		return mend(sqlerr.New(sqlerr.UndefinedObject, `%w "%s" does not exist in PostgreSQL`, driver.OptionName("publication"), s.publication),
			"CREATE PUBLICATION %s FOR TABLE …", quote(s.publication))
	case !server.MayCreate:
		return mend(sqlerr.New(sqlerr.InsufficientPrivilege, `PostgreSQL's user "%s" may not create a publication`, server.User),
			"GRANT CREATE ON DATABASE %s TO %s; or name an existing one with the option publication", quote(server.Database), quote(server.User))
	}
	return nil
}

// checkCopyable says why a table cannot be copied into a mirror, and then followed.
func (o *options) checkCopyable(u *upstream, mirror *catalog.Relation) *sqlerr.Error {
	user := quote(u.User)
	switch {
	case u.Kind != plainTable && u.Kind != partitionedTable:
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a table", u.name).WithHint("Logical replication has only the changes of ordinary and partitioned tables.")
	case len(mirror.Columns) == 0:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "%s has no columns to mirror", u.name)
	case !u.Readable:
		return mend(sqlerr.New(sqlerr.InsufficientPrivilege, `PostgreSQL's user "%s" may not read %s`, u.User, u.name),
			"GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %s", quote(u.Schema), user, u.name, user)
	case u.Filtered:
		return mend(sqlerr.New(sqlerr.InsufficientPrivilege, `row-level security hides rows of %s from PostgreSQL's user "%s"`, u.name, u.User), "ALTER ROLE %s BYPASSRLS", user)
	}
	for _, m := range u.leaves() {
		switch {
		case m.Kind != plainTable:
			return sqlerr.New(sqlerr.WrongObjectType, "partition %s is a foreign table, whose changes PostgreSQL does not log", m.name)
		case !m.Logged:
			return mend(sqlerr.New(sqlerr.WrongObjectType, "PostgreSQL does not log the changes of %s", m.name), "ALTER TABLE %s SET LOGGED", m.name)
		case u.Version >= strictAboutGenerated && (m.Full || !m.identifies(mirror)) && slices.ContainsFunc(u.Columns, func(c column) bool { return c.Generated }):
			return sqlerr.Unsupported("mirroring a table that has both a generated column and REPLICA IDENTITY FULL").
				WithHint("Give %s a primary key, and the default replica identity.", m.name)
		}
	}
	if !o.publishes {
		return o.checkPublished(u, mirror, u.leaves())
	}
	for _, m := range u.toAlter(mirror) {
		if !m.Owned {
			return mend(sqlerr.New(sqlerr.InsufficientPrivilege, `PostgreSQL's user "%s" must own %s to publish it`, u.User, m.name),
				"ALTER TABLE %s OWNER TO %s; or have its owner create a publication, and name that with the option publication", m.name, user)
		}
	}
	return nil
}

// checkPublished says why the publication does not give all the changes to some members of a table.
func (o *options) checkPublished(u *upstream, mirror *catalog.Relation, members []member) *sqlerr.Error {
	publication := quote(o.publication)
	lacks := func(what string) *sqlerr.Error {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `publication "%s" does not have %s`, o.publication, what)
	}
	for _, m := range members {
		switch {
		case !m.identifies(mirror):
			return mend(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the changes of %s do not identify their rows, which needs REPLICA IDENTITY FULL", m.name),
				"ALTER TABLE %s REPLICA IDENTITY FULL", m.name)
		case m.Published == "" && o.publishes:
			return lacks(m.String())
		case m.Published == "":
			return mend(lacks(m.String()), "ALTER PUBLICATION %s ADD TABLE %s", publication, m.name)
		case m.Restricted:
			return lacks("all the rows and columns of " + m.String()).WithHint("Publish it with neither a WHERE nor a list of columns.")
		case !u.Complete:
			return mend(lacks("every kind of change"), "ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate')", publication)
		case u.ViaRoot && u.IsPartition:
			return mend(lacks("the changes of "+u.String()+" under its own name"), "ALTER PUBLICATION %s SET (publish_via_partition_root = false)", publication)
		}
	}
	return nil
}
