package database

import (
	"regexp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

var blockKinds = map[sqlfront.ObjectKind]catalog.Kind{
	sqlfront.Superbox: catalog.Superbox, sqlfront.Function: catalog.Function, sqlfront.Aggregate: catalog.Aggregate,
}

func (c *change) createBlock(st *sqlfront.CreateBlock) error {
	if err := c.checkCreation(st.Name); err != nil {
		return err
	}
	if st.Kind == sqlfront.RowType {
		return c.createRowType(st)
	}
	block, err := c.describeBlock(st)
	if err != nil {
		return err
	}
	old := c.catalog.Lookup(block.Name)
	if old != nil && st.OrReplace {
		return c.replaceBlock(old, block)
	}
	if old != nil {
		code := sqlerr.DuplicateFunction
		if block.Routine == nil {
			code = sqlerr.DuplicateTable
		}
		return c.taken(code, old, st.IfNotExists)
	}
	if err := c.checkCallable(block, st.Name.Relname); err != nil {
		return err
	}
	if err := c.checkReads(block, block.Query.Uses); err != nil {
		return err
	}
	c.add(block)
	return nil
}

// describeBlock checks a superbox or a routine, and gives its definition.
func (c *change) describeBlock(st *sqlfront.CreateBlock) (*catalog.Relation, error) {
	env := c.environment()
	env.Path = c.caller.Path
	plan, routine, err := translate.Block(st, env)
	if err != nil {
		return nil, err
	}
	block := &catalog.Relation{
		ID: c.catalog.NextID(), Name: st.Name.Relname, Kind: blockKinds[st.Kind], Time: catalog.ByCommitTime, Routine: routine,
		Query: &catalog.Query{SQL: st.SQL(), TimeZone: c.at.Zone.Name(), Path: env.Path, Time: c.at.Now, Uses: plan.Uses, Columns: plan.Seen},
	}
	if routine != nil {
		block.Name = routine.Signature()
	}
	for _, output := range plan.Columns {
		if err := addColumn(block, catalog.Column{Name: output.Name, Type: output.Type}); err != nil {
			return nil, err
		}
	}
	return block, nil
}

// taken reports that a name is in use.
func (c *change) taken(code sqlerr.Code, by *catalog.Relation, ifNotExists bool) error {
	if !ifNotExists {
		return sqlerr.New(code, `%s "%s" already exists`, by.Kind, by.Name)
	}
	c.notice(sqlerr.New(code, `%s "%s" already exists, skipping`, by.Kind, by.Name))
	return nil
}

// checkCallable keeps to one kind of thing for each name that is called, since that decides how the
// arguments are read.
func (c *change) checkCallable(block *catalog.Relation, name string) error {
	var other catalog.Kind
	switch routines, named := c.catalog.Routines(name), c.catalog.Lookup(name); {
	case len(routines) > 0:
		other = routines[0].Kind
	case named != nil && named.Kind == catalog.Superbox:
		other = named.Kind
	case translate.IsReserved(name):
		other = "built-in function"
	case aggregate.IsAggregate(name):
		other = catalog.Aggregate
	case builtin.Exists(name):
		other = catalog.Function
	}
	if other != "" && other != block.Kind {
		return sqlerr.Unsupported("giving %s %s the name of another kind of routine", block.Kind, name).
			WithHint("The name belongs to: %s. Choose another.", other)
	}
	return nil
}

// replaceBlock rebuilds the persistent queries whose boxes the new definition changes.
func (c *change) replaceBlock(old, block *catalog.Relation) error {
	if old.Kind != block.Kind {
		return sqlerr.New(sqlerr.WrongObjectType, `cannot replace %s "%s" with a definition of another kind`, old.Kind, old.Name)
	}
	if err := c.checkReplaceable(old); err != nil {
		return err
	}
	if old.Routine != nil {
		if err := checkSameCalls(old.Routine, block.Routine); err != nil {
			return err.WithHint("Use DROP %s %s first.", old.Keyword(), old.Name)
		}
	}
	if sameBlock(old, block) {
		return nil
	}
	block.ID, block.Comment = old.ID, old.Comment
	if err := c.checkReads(block, block.Query.Uses); err != nil {
		return err
	}
	if err := c.checkAcyclic(old, block); err != nil {
		return err
	}
	return c.redefine(block, 0)
}

var orReplace = regexp.MustCompile(`(?i)^CREATE\s+OR\s+REPLACE`)

// sameBlock compares the statements that made two blocks, only the second of which need say OR REPLACE.
func sameBlock(old, block *catalog.Relation) bool {
	was, is := *old.Query, *block.Query
	was.SQL, is.SQL = orReplace.ReplaceAllString(was.SQL, "CREATE"), orReplace.ReplaceAllString(is.SQL, "CREATE")
	return sameText(&was, &is) && slices.EqualFunc(old.Columns, block.Columns, catalog.Column.Matches)
}

// checkSameCalls makes sure that each call of the old routine is one of the new.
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

func (c *change) createRowType(st *sqlfront.CreateBlock) (err error) {
	if old := c.catalog.Lookup(st.Name.Relname); old != nil {
		return c.taken(sqlerr.DuplicateObject, old, st.IfNotExists)
	}
	if _, builtIn := types.ByName(st.Name.Relname); builtIn {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, st.Name.Relname)
	}
	rowType := &catalog.Relation{ID: c.catalog.NextID(), Name: st.Name.Relname, Kind: catalog.RowType, Time: catalog.ByCommitTime}
	if rowType.Columns, err = translate.RowColumns(st.Columns); err != nil {
		return err
	}
	c.add(rowType)
	return nil
}

// takeRowType gives a stream the columns of the type that it is OF, if any.
func (c *change) takeRowType(stream *catalog.Relation, st *sqlfront.CreateStream) error {
	if st.OfType == nil {
		return nil
	}
	rowType, err := translate.RowType(st.OfType, c.catalog)
	if err != nil {
		return err
	}
	stream.RowType = &catalog.Reference{ID: rowType.ID, Name: rowType.Name}
	for _, column := range rowType.Columns {
		if err := addColumn(stream, catalog.Column{Name: column.Name, Type: column.Type}); err != nil {
			return err
		}
	}
	return nil
}

// calls reports whether the text of something leads to a routine, directly or through other routines.
func (c *change) calls(user, routine *catalog.Relation) bool {
	now := c.catalog
	return slices.ContainsFunc(append(now.Dependents(routine), routine), func(r *catalog.Relation) bool {
		return r.Routine != nil && slices.Contains(user.Query.Uses, r.ID)
	})
}
