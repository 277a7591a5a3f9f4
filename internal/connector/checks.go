package connector

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// maxWalks bounds the values that a generator stores: one for each of its sources in each call of random_walk.
const maxWalks = 100_000

// CheckPrivileges checks that a connector's owner may write its target and read all else that it uses.
func CheckPrivileges(relation *catalog.Relation, owner access.RoleID, among *catalog.Snapshot) error {
	into := among.Lookup(relation.Connector.Into)
	if into != nil {
		if err := among.Check(owner, into, access.Insert); err != nil {
			return err
		}
	}
	return among.CheckRead(owner, Reads(relation, into), among)
}

// Reads lists all that a connector uses, but for the stream that it writes to.
func Reads(relation, into *catalog.Relation) []uint64 {
	return slices.DeleteFunc(slices.Clone(relation.Query.Uses), func(id uint64) bool { return into != nil && id == into.ID })
}

// CheckWalks refuses a generator that would have to store too many random walks.
func CheckWalks(source *catalog.Relation, plan *translate.ConnectorPlan) error {
	walks := int64(0)
	for _, draw := range plan.Draws {
		if draw.Kind == translate.DrawWalk {
			walks += source.Connector.Generator.Sources
		}
	}
	if walks > maxWalks {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a generator can have at most %d random walks", maxWalks).
			WithDetail("Each call of random_walk has one for each source, which makes %d.", walks)
	}
	return nil
}
