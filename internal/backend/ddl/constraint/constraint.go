// Package constraint stages the constraints and the indexes of relations, and has the rows that those already hold validated.
//
// Each is a part of its relation: see catalog.Snapshot.Parts. Nothing here checks the rows that are written afterwards.
package constraint

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Add stages constraints on a relation that has been staged. It may stage the relation anew, as for a primary key.
func Add(c *staging.Change, relationID uint64, constraints []sqlfront.Constraint) error {
	keys, others := lists.Partition(constraints, isKey)
	if len(others) > 0 {
		return sqlerr.Unsupported("a constraint other than NOT NULL, DEFAULT, UNIQUE and PRIMARY KEY").At(others[0].Location)
	}
	return addKeys(c, relationID, keys)
}

func isKey(k sqlfront.Constraint) bool {
	return k.Contype == pg.ConstrType_CONSTR_PRIMARY || k.Contype == pg.ConstrType_CONSTR_UNIQUE
}

func namesOf(nodes []*pg.Node) []string {
	return lists.Map(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}
