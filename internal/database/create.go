package database

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/commitlog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxColumns is PostgreSQL's limit too.
const maxColumns = 1600

func (c *change) createStream(st *sqlfront.CreateStream) error {
	switch {
	case st.OrReplace:
		return sqlerr.Unsupported("CREATE OR REPLACE STREAM")
	case st.OfType != nil:
		return sqlerr.Unsupported("CREATE STREAM OF a type").At(st.OfType.Location)
	}
	relation, err := c.newRelation(st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if st.Query != nil {
		return c.createDerived(relation, st)
	}

	relation.Kind = catalog.Stream
	for _, definition := range st.Columns {
		column, err := c.column(definition)
		if err == nil {
			err = addColumn(relation, column)
		}
		if err != nil {
			return sqlerr.From(err).At(definition.Location)
		}
	}
	if err := c.chooseEventTime(relation, st.Options); err != nil {
		return err
	}
	if err := c.applyOptions(relation, st.Options); err != nil {
		return err
	}
	return c.add(relation)
}

// newRelation gives nil, and no error, if the name is taken and that is allowed.
func (c *change) newRelation(name *pg.RangeVar, ifNotExists bool) (*catalog.Relation, error) {
	if err := checkSchema(name); err != nil {
		return nil, err
	}
	if c.db.Catalog().Lookup(name.Relname) == nil {
		return &catalog.Relation{ID: c.db.Catalog().NextID(), Name: name.Relname, Time: catalog.ByCommitTime}, nil
	}
	if !ifNotExists {
		return nil, sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name.Relname)
	}
	c.notice(sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Relname))
	return nil, nil
}

func (c *change) column(definition sqlfront.Column) (column catalog.Column, err error) {
	column = catalog.Column{Name: definition.Name, NotNull: definition.NotNull, Default: definition.DefaultText}
	if column.Type, err = translate.Type(definition.Type); err != nil {
		return column, err
	}
	if column.Type.Kind == types.Unknown {
		return column, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type unknown`, column.Name)
	}
	_, err = translate.Default(column, c.db.Environment(c.at))
	return column, err
}

func addColumn(relation *catalog.Relation, column catalog.Column) error {
	switch {
	case relation.ColumnIndex(column.Name) >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case column.Name == catalog.CommitTimeName && relation.IsStream():
		return sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column.Name).
			WithHint("Every stream has a hidden column of that name. Give this one another.")
	case len(relation.Columns) == maxColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "a relation can have at most %d columns", maxColumns)
	}
	relation.Columns = append(relation.Columns, column)
	return nil
}

func (c *change) createDerived(relation *catalog.Relation, st *sqlfront.CreateStream) error {
	if st.Query.For != nil {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "a persistent query cannot have a FOR clause").
			At(st.Query.For.Location).WithHint("It runs until it is dropped.")
	}
	plan, err := c.db.planPersistent(st.Query, c.at)
	if err != nil {
		return err
	}
	relation.Kind = catalog.DerivedStream
	if err := c.defineAs(relation, st.Query, plan, st.ColumnNames); err != nil {
		return err
	}
	if time := plan.Graph.Output().Spec.(*graph.Output).Time; time != graph.None {
		relation.Time = time
	}
	if err := c.applyOptions(relation, st.Options); err != nil {
		return err
	}
	if err := c.add(relation); err != nil {
		return err
	}
	for _, notice := range plan.Notices {
		c.notice(notice)
	}
	c.awaited = relation
	return nil
}

func (c *change) createView(st *sqlfront.CreateView) error {
	switch {
	case st.Materialized:
		return sqlerr.Unsupported("CREATE MATERIALIZED VIEW").WithHint("CREATE STREAM … AS stores the rows of a query.")
	case st.OrReplace:
		return sqlerr.Unsupported("CREATE OR REPLACE VIEW")
	case len(st.Options) > 0:
		return errUnknownOption(st.Options[0]).WithHint("A view takes no options.")
	case st.Query.HasClosingClause():
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "a view cannot have EMIT CHANGES, SINCE or FOR").
			WithHint("Those clauses cover a whole statement. Write them in the query that reads the view.")
	}
	relation, err := c.newRelation(st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	// Whether the view is read live is up to each query that uses it.
	env := c.db.Environment(c.at)
	env.History = true
	plan, err := translate.Query(st.Query, env)
	if err != nil {
		return err
	}
	relation.Kind = catalog.View
	if err := c.defineAs(relation, st.Query, plan, st.ColumnNames); err != nil {
		return err
	}
	return c.add(relation)
}

// defineAs gives a relation the columns of a query, the first of them under other names.
func (c *change) defineAs(relation *catalog.Relation, query *sqlfront.Query, plan *translate.Plan, names []string) error {
	if len(names) > len(plan.Columns) {
		return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	for i, output := range plan.Columns {
		column := catalog.Column{Name: output.Name, Type: output.Type, IsTime: output.IsTime, Bound: output.Bound}
		if i < len(names) {
			column.Name = names[i]
		}
		if err := addColumn(relation, column); err != nil {
			return err
		}
	}
	head, err := c.db.log.Barrier()
	relation.Query = &catalog.Query{
		SQL: query.SQL(), TimeZone: c.at.Zone.Name(), Uses: plan.Uses, Position: head.Position, Time: c.at.Now,
	}
	return err
}

// add commits a new relation, and starts it.
func (c *change) add(relation *catalog.Relation) error {
	txn := c.db.log.Begin()
	defer txn.Abort()
	if relation.IsStream() {
		txn.Define(relation.ID, storedAs(relation))
	}
	next, err := c.db.Catalog().Put(txn, relation)
	if err != nil {
		return err
	}
	if err := c.commit(txn); err != nil {
		return err
	}
	err = c.db.start(relation)
	c.db.catalog.Store(next)
	if err != nil {
		c.undo(relation)
		return sqlerr.From(err).Elsewhere()
	}
	return nil
}

func (c *change) commit(txn *commitlog.Txn) error {
	_, err := txn.Commit(true)
	if err == nil {
		c.commits++
	}
	return err
}

// storedAs is what the log has to know of a stream.
func storedAs(relation *catalog.Relation) commitlog.Definition {
	definition := commitlog.Definition{
		Columns: relation.Types(), EventTime: relation.Time, Slack: relation.Options.Slack, MaxAhead: -1,
		Derived: relation.Kind == catalog.DerivedStream, Name: relation.Name,
	}
	if definition.Derived {
		for i, column := range relation.Columns {
			if column.IsTime {
				definition.TimeColumns = append(definition.TimeColumns, i)
			}
		}
	} else if relation.TimeKind().IsTimestamp() {
		definition.MaxAhead = relation.Options.MaxAhead
	}
	return definition
}

// undo drops the relation that a failed statement has made, unless something has come to use it.
func (c *change) undo(relation *catalog.Relation) {
	now := c.db.Catalog()
	if r := now.Lookup(relation.Name); r == nil || r.ID != relation.ID || len(now.Dependents(r)) > 0 {
		return
	}
	if err := c.remove([]*catalog.Relation{relation}); err != nil {
		c.db.logger.Error("could not drop a query that failed to start", "query", relation.Name, "error", err)
		return
	}
	c.commits = 0
}
