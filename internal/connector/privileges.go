package connector

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
)

// CheckPrivileges checks that a connector's owner may reach its other end, write its target and use all else that it uses.
func CheckPrivileges(relation *catalog.Relation, owner access.RoleID, among *catalog.Snapshot) error {
	var options driver.Options
	if relation.Connector.ReachesOut() {
		var err error
		if options, err = kinds.OptionsOf(relation, among); err != nil {
			return err
		}
		if err := checkReach(relation, options, owner, among); err != nil {
			return err
		}
	}
	into := among.ByID(relation.Connector.Into)
	if into != nil {
		if err := among.Check(owner, into, writes(into, options)); err != nil {
			return err
		}
	}
	return among.CheckRead(owner, Reads(relation, into), among)
}

// checkReach checks that a role may connect as a connector does, and with its secrets.
func checkReach(relation *catalog.Relation, options driver.Options, role access.RoleID, among *catalog.Snapshot) error {
	needed, action := access.ConnectOut, "connect to another system"
	if isLocal := kinds.EndOf(relation).IsLocal; isLocal != nil && isLocal(options) {
		if needed, action = access.ReadServerFiles, "read the server's files"; relation.Kind == catalog.Sink {
			needed, action = access.WriteServerFiles, "write the server's files"
		}
	}
	if policy := among.Policy(); !policy.HasRightsOf(role, needed) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to %s", action).
			WithDetail(`The owner of %s "%s" must have the privileges of role %s.`, relation.Kind, relation.Name, policy.Name(needed)).
			WithHint(`Have a superuser grant it to role "%s".`, policy.Name(role))
	}
	for _, id := range relation.Connector.Secrets() {
		if err := among.Check(role, among.ByID(id), access.Usage); err != nil {
			return err
		}
	}
	return nil
}

// writes is what a connector does to its target. A row replaces the one that has its key.
func writes(into *catalog.Relation, options driver.Options) access.Privileges {
	switch {
	case options.Envelope() != driver.NoEnvelope:
		return access.Insert | access.Update | access.Delete
	case len(into.Key) > 0:
		return access.Insert | access.Update
	}
	return access.Insert
}

// Reads lists all that a connector uses, but for the relation that it writes to and its secrets.
func Reads(relation, into *catalog.Relation) []uint64 {
	secrets := relation.Connector.Secrets()
	return slices.DeleteFunc(slices.Clone(relation.Query.Uses), func(id uint64) bool {
		return into != nil && id == into.ID || slices.Contains(secrets, id)
	})
}
