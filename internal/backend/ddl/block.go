package ddl

import (
	"regexp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

var blockKinds = map[sqlfront.ObjectKind]catalog.Kind{
	sqlfront.Superbox: catalog.Superbox, sqlfront.Function: catalog.Function, sqlfront.Aggregate: catalog.Aggregate,
}

// createBlock creates a superbox, a function, an aggregate or a type. The catalog calls these blocks: they are
// building blocks for queries, and store no rows.
func createBlock(c *staging.Change, st *sqlfront.CreateBlock) error {
	schema, err := c.CreationSchema(st.Name)
	if err != nil {
		return err
	}
	if st.Kind == sqlfront.RowType {
		return createType(c, schema, st)
	}
	block, err := describeBlock(c, st)
	if err != nil {
		return err
	}
	block.Schema = schema
	old := c.Catalog().Lookup(schema, block.Name)
	if old != nil && st.OrReplace {
		return replaceBlock(c, old, block)
	}
	if old != nil {
		code := sqlerr.DuplicateFunction
		if block.Routine == nil {
			code = sqlerr.DuplicateTable
		}
		return nameTaken(c, code, old, st.IfNotExists)
	}
	if err := c.CheckCallable(block); err != nil {
		return err
	}
	if err := c.CheckReads(block, block.Query.Uses); err != nil {
		return err
	}
	c.Add(block)
	return nil
}

// describeBlock checks a superbox or a routine, and gives its definition.
func describeBlock(c *staging.Change, st *sqlfront.CreateBlock) (*catalog.Relation, error) {
	plan, routine, err := translate.Block(st, c.Environment())
	if err != nil {
		return nil, err
	}
	block := &catalog.Relation{
		ID: c.Catalog().NextID(), Name: st.Name.Relname, Kind: blockKinds[st.Kind], Time: catalog.ByCommitTime, Routine: routine,
		Query: c.StoredText(st.SQL(), plan.Bindings),
	}
	if routine != nil {
		block.Name = routine.Signature()
	}
	for _, output := range plan.Columns {
		if err := table.AppendColumn(block, catalog.Column{Name: output.Name, Type: output.Type}); err != nil {
			return nil, err
		}
	}
	return block, nil
}

// nameTaken returns the error for a name that is in use, or sends the notice of IF NOT EXISTS.
func nameTaken(c *staging.Change, code sqlerr.Code, by *catalog.Relation, ifNotExists bool) error {
	if !ifNotExists {
		return sqlerr.New(code, `%s "%s" already exists`, by.Kind, by.Name)
	}
	c.Notice(sqlerr.New(code, `%s "%s" already exists, skipping`, by.Kind, by.Name))
	return nil
}

// replaceBlock rebuilds the persistent queries whose boxes the new definition changes.
func replaceBlock(c *staging.Change, old, block *catalog.Relation) error {
	if old.Kind != block.Kind {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot replace %s "%s" with a definition of another kind`, old.Kind, old.Name)
	}
	if err := c.CheckReplaceable(old); err != nil {
		return err
	}
	if old.Routine != nil {
		if err := checkSameCalls(old.Routine, block.Routine); err != nil {
			return err.WithHint("Use DROP %s %s first.", old.Keyword(), old.Name)
		}
	}
	if sameBlock(old, block) || onlyFollowsRenames(c, old, block) {
		return nil
	}
	block.ID, block.Comment = old.ID, old.Comment
	block.InheritColumnIDs(old)
	if err := c.CheckReads(block, block.Query.Uses); err != nil {
		return err
	}
	return rebuild.ReplaceBlock(c, old, block)
}

var orReplace = regexp.MustCompile(`(?i)^CREATE\s+OR\s+REPLACE`)

// sameBlock reports whether two blocks have the same definition, ignoring any OR REPLACE in their text.
func sameBlock(old, block *catalog.Relation) bool {
	was, is := *old.Query, *block.Query
	was.SQL, is.SQL = orReplace.ReplaceAllString(was.SQL, "CREATE"), orReplace.ReplaceAllString(is.SQL, "CREATE")
	return stored.SameText(&was, &is) && slices.EqualFunc(old.Columns, block.Columns, catalog.Column.Matches)
}

// onlyFollowsRenames reports whether a new definition is the old one under today's names.
func onlyFollowsRenames(c *staging.Change, old, block *catalog.Relation) bool {
	restated := c.Reader().Restated(old)
	restated.Query.Bindings = block.Query.Bindings
	return restated.Query.SQL != old.Query.SQL && slices.Equal(old.Query.Objects(), block.Query.Objects()) && sameBlock(restated, block)
}

// checkSameCalls checks that every valid call of the old routine is a valid call of the new one.
func checkSameCalls(old, routine *catalog.Routine) *sqlerr.Error {
	if old.Result != routine.Result {
		return sqlerr.New(sqlerr.InvalidFunctionDefinition, "cannot change return type of existing function")
	}
	for i, p := range old.Parameters {
		if p.Name != "" && p.Name != routine.Parameters[i].Name {
			return sqlerr.New(sqlerr.InvalidFunctionDefinition, `cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != "" && routine.Parameters[i].Default == "" {
			return sqlerr.New(sqlerr.InvalidFunctionDefinition, "cannot remove parameter defaults from existing function")
		}
	}
	return nil
}
