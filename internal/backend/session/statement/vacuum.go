package statement

import (
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// vacuum compiles VACUUM and ANALYZE. The planner keeps no statistics that could be stale, so ANALYZE only checks its arguments.
func (c *Compiler) vacuum(stmt *pg.VacuumStmt) *portal.Command {
	verb := "ANALYZE"
	if stmt.IsVacuumcmd {
		verb = "VACUUM"
	}
	return portal.Action(verb, func(ctx context.Context) error {
		options, err := readVacuumOptions(stmt, verb)
		if err != nil {
			return err
		}
		transactions := c.session.Transactions
		if stmt.IsVacuumcmd && (transactions.Current().InBlock() || transactions.HasWrites() || transactions.Staged() != nil) {
			return sqlerr.New(sqlerr.ActiveTransaction, "VACUUM cannot run inside a transaction block")
		}
		relations, err := c.vacuumTargets(stmt, strings.ToLower(verb))
		switch {
		case err != nil || !stmt.IsVacuumcmd:
			return err
		case options["full"]:
			return c.session.Database.VacuumFull(ctx, relations)
		}
		return c.session.Database.Maintenance().Vacuum(ctx)
	})
}

// vacuumTargets finds the stored relations that a statement names, or all of them. It skips with a warning those of other owners.
func (c *Compiler) vacuumTargets(stmt *pg.VacuumStmt, verb string) (targets []*catalog.Relation, err error) {
	definitions := c.session.Transactions.Catalog()
	var named []*catalog.Relation
	if len(stmt.Rels) == 0 {
		named = lists.Filter(definitions.All(), (*catalog.Relation).IsStored)
	}
	for _, node := range stmt.Rels {
		relation, err := translate.Named(node.GetVacuumRelation().Relation, c.session.Env.Translation(nil))
		if err == nil && relation != nil { // a system catalog has no files
			named, err = append(named, relation), checkAnalyzedColumns(relation, node.GetVacuumRelation().VaCols)
		}
		if err != nil {
			return nil, sqlerr.From(err).WithoutPosition()
		}
	}
	for _, r := range named {
		switch {
		case definitions.Policy().CheckOwner(c.session.Env.Role(), r.Target()) != nil:
			c.session.Notices.Warn(sqlerr.New(sqlerr.Warning, `skipping "%s" --- only table or database owner can %s it`, r.Name, verb))
		case !r.IsStored():
			c.session.Notices.Warn(sqlerr.New(sqlerr.Warning, `skipping "%s" --- cannot %s non-tables or special system tables`, r.Name, verb))
		default:
			targets = append(targets, r)
		}
	}
	return targets, nil
}

func checkAnalyzedColumns(relation *catalog.Relation, columns []*pg.Node) error {
	names := lists.Map(columns, func(node *pg.Node) string { return node.GetString_().GetSval() })
	for i, name := range names {
		switch {
		case relation.ColumnIndex(name) < 0:
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation.Name)
		case slices.Contains(names[:i], name):
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, relation.Name)
		}
	}
	return nil
}
