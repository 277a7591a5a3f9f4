package table

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// This file has the actions that change neither the rows of a relation nor what may be written to it.

// isAlreadySo is true of the actions that ask for what holds of every relation here.
func isAlreadySo(action sqlfront.Action) bool {
	return slices.Contains([]pg.AlterTableType{
		pg.AlterTableType_AT_DropOids, pg.AlterTableType_AT_DropCluster,
		pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigUser,
		pg.AlterTableType_AT_DisableRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity,
	}, action.Subtype)
}

// disableTriggers is for DISABLE TRIGGER ALL, by which PostgreSQL also stops checking foreign keys.
func disableTriggers(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	for _, user := range c.Catalog().Users(relation) {
		if user.Kind == catalog.ForeignKey {
			return sqlerr.Unsupported("DISABLE TRIGGER ALL on a relation with foreign keys").At(action.Location).
				WithDetail(`Constraint "%s" cannot be turned off.`, user.Name).WithHint("Make it DEFERRABLE, or drop it and add it again afterwards.")
		}
	}
	return nil
}

func changeOwner(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	name := &pg.RangeVar{Schemaname: relation.Schema, Relname: relation.Name, Location: -1}
	_, step := roles.Classify(&sqlfront.AlterOwner{Kind: sqlfront.Table, Name: name, Owner: action.Newowner})
	return step(c)
}

func setOptions(c *staging.Change, old *catalog.Relation, set, reset []sqlfront.Option) error {
	all := slices.Concat(set, reset)
	if len(all) == 0 {
		return nil
	}
	if i := slices.IndexFunc(all, func(o sqlfront.Option) bool { return o.Name == "event_time" }); i >= 0 && old.IsStream() {
		return sqlerr.New(sqlerr.InvalidParameterValue, `the event time of stream "%s" cannot be changed`, old.Name).
			At(all[i].Location).WithHint("Its history is ordered by it. Create another stream.")
	}
	relation := old.Copy()
	if err := c.Options().Reset(relation, reset); err != nil {
		return err
	}
	if err := c.Options().Set(relation, set); err != nil {
		return err
	}
	return rebuild.Alter(c, old, relation)
}

// setLogged records what the client has asked for. The rows are logged in either case.
func setLogged(c *staging.Change, old *catalog.Relation, action sqlfront.Action) error {
	switch {
	case old.Kind != catalog.Table:
		return errWrongKind(old, action)
	case old.IsTemporary():
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, old.Name)
	}
	table := old.Copy()
	table.Unlogged = action.Subtype == pg.AlterTableType_AT_SetUnLogged
	c.Put(table)
	return nil
}

func setTablespace(_ *staging.Change, _ *catalog.Relation, action sqlfront.Action) error {
	return checkStorage("", action.Name)
}

func setAccessMethod(_ *staging.Change, _ *catalog.Relation, action sqlfront.Action) error {
	return checkStorage(action.Name, "")
}

// checkStorage accepts the one access method and the one tablespace that there are. Either name may be "".
func checkStorage(method, tablespace string) error {
	switch {
	case method == streamMethod:
		return sqlerr.Unsupported("the access method stream in this statement")
	case method != "" && method != "heap":
		return sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, method)
	case tablespace != "" && tablespace != "pg_default":
		return sqlerr.New(sqlerr.UndefinedObject, `tablespace "%s" does not exist`, tablespace)
	}
	return nil
}

func setReplicaIdentity(c *staging.Change, old *catalog.Relation, action sqlfront.Action) error {
	identity := action.Def.GetReplicaIdentityStmt().IdentityType
	switch {
	case !old.IsStored():
		return errWrongKind(old, action)
	case identity == "i":
		return sqlerr.Unsupported("REPLICA IDENTITY USING INDEX").At(action.Location).WithHint("A sink takes its key from the option key.")
	}
	relation := old.Copy()
	relation.Options.Hints.ReplicaIdentity = strings.TrimPrefix(identity, "d")
	c.Put(relation)
	return nil
}

// onColumnHints makes a stager of a function that edits the hints of a column.
func onColumnHints(edit func(*staging.Change, *catalog.Column, sqlfront.Action) error) stager {
	return func(a *alteration, old *catalog.Relation, action sqlfront.Action) error {
		if !old.IsStored() {
			return errWrongKind(old, action)
		}
		column, err := findColumn(old, action.Name)
		if err != nil {
			return err
		}
		relation := old.Copy()
		if err := edit(a.Change, &relation.Columns[column], action); err != nil {
			return err
		}
		a.Put(relation)
		return nil
	}
}

func setStatistics(c *staging.Change, column *catalog.Column, action sqlfront.Action) error {
	const byDefault, greatest = -1, 10000
	switch target := int(action.Def.GetInteger().GetIval()); {
	case target < byDefault:
		return sqlerr.New(sqlerr.InvalidParameterValue, "statistics target %d is too low", target)
	case target == byDefault:
		column.Hints.Statistics = nil
	case target > greatest:
		c.Notice(sqlerr.New(sqlerr.Warning, "lowering statistics target to %d", greatest))
		column.Hints.Statistics = new(greatest)
	default:
		column.Hints.Statistics = &target
	}
	return nil
}

func setStorage(_ *staging.Change, column *catalog.Column, action sqlfront.Action) error {
	name := action.Def.GetString_().GetSval()
	switch storage := strings.ToLower(name); {
	case catalog.StorageCodes[storage] == "":
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid storage type "%s"`, name)
	case storage != "plain" && column.Type.Size() > 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.Type)
	default:
		column.Hints.Storage = storage
		return nil
	}
}

func setColumnOptions(_ *staging.Change, column *catalog.Column, action sqlfront.Action) error {
	return option.ChangeColumnHints(&column.Hints, action.Options, action.Subtype == pg.AlterTableType_AT_ResetOptions)
}
