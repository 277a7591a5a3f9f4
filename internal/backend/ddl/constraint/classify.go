package constraint

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/sqlfront"
)

// Classify is ddl.Classify for the statements that are about indexes and constraints alone.
func Classify(statement sqlfront.Statement) (tag string, step staging.Step) {
	if st, ok := statement.(*sqlfront.CreateIndex); ok {
		return "CREATE INDEX", func(c *staging.Change) error { return createIndex(c, st) }
	}
	switch node := plainNode(statement); {
	case node.GetDropStmt().GetRemoveType() == pg.ObjectType_OBJECT_INDEX:
		return "DROP INDEX", func(c *staging.Change) error { return dropIndexes(c, node.GetDropStmt()) }
	case node.GetAlterTableStmt().GetObjtype() == pg.ObjectType_OBJECT_INDEX:
		return "ALTER INDEX", func(c *staging.Change) error { return alterIndex(c, node.GetAlterTableStmt()) }
	case node.GetReindexStmt() != nil:
		return "REINDEX", func(c *staging.Change) error { return reindex(c, node.GetReindexStmt()) }
	case node.GetCommentStmt().GetObjtype() == pg.ObjectType_OBJECT_INDEX, node.GetCommentStmt().GetObjtype() == pg.ObjectType_OBJECT_TABCONSTRAINT:
		return "COMMENT", func(c *staging.Change) error { return comment(c, node.GetCommentStmt()) }
	}
	return "", nil
}

// IsConcurrent reports whether a statement says CONCURRENTLY, and so may not run in a transaction block. It does nothing
// else here: an index is built in memory, and its table's writers wait for that.
func IsConcurrent(statement sqlfront.Statement) bool {
	if st, ok := statement.(*sqlfront.CreateIndex); ok {
		return st.Concurrent
	}
	node := plainNode(statement)
	for _, option := range node.GetReindexStmt().GetParams() {
		if option.GetDefElem().Defname == "concurrently" {
			return true
		}
	}
	return node.GetDropStmt().GetConcurrent()
}

func plainNode(statement sqlfront.Statement) *pg.Node {
	if plain, ok := statement.(*sqlfront.Plain); ok {
		return plain.Node
	}
	return nil
}
