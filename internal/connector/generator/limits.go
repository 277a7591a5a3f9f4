package generator

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// maxWalks bounds the values that a generator stores: one for each of its sources in each call of random_walk.
const maxWalks = 100_000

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
