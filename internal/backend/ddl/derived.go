package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// derivation is a statement that defines a relation by a query.
type derivation struct {
	kind                   catalog.Kind
	name                   *pg.RangeVar
	orReplace, ifNotExists bool
	columnNames            []string
	options                []sqlfront.Option
	query                  *sqlfront.Query
	noData                 bool
}

func streamDerivation(st *sqlfront.CreateStream) derivation {
	return derivation{catalog.DerivedStream, st.Name, st.OrReplace, st.IfNotExists, st.ColumnNames, st.Options, st.Query, st.NoData}
}

func viewDerivation(st *sqlfront.CreateView) derivation {
	kind := catalog.View
	if st.Materialized {
		kind = catalog.MaterializedView
	}
	return derivation{kind, st.Name, st.OrReplace, st.IfNotExists, st.ColumnNames, st.Options, st.Query, st.NoData}
}

func createView(c *staging.Change, st *sqlfront.CreateView) error {
	return createDerived(c, viewDerivation(st))
}

func createDerived(c *staging.Change, d derivation) error {
	if err := d.checkClosingClauses(); err != nil {
		return err
	}
	if d.kind == catalog.View && c.HasTempSchema() {
		d.name = temporaryIfNeeded(c, d)
	}
	if old := c.Occupant(d.name); old != nil && d.orReplace {
		return replaceDerived(c, old, d)
	}
	relation, err := c.NewRelation(d.kind, d.name, d.ifNotExists)
	if relation == nil {
		return err
	}
	var sent, skipped []sqlfront.Option
	if relation.IsStream() {
		sent, d.options = lists.Partition(d.options, isSentRows)
	}
	if relation.IsStored() {
		skipped, d.options = lists.Partition(d.options, isSkippedRows)
	}
	plan, err := derive(c, relation, d)
	if err != nil {
		return err
	}
	history, err := takeSentRows(c, relation, sent)
	if err := cmp.Or(c.CheckResume(plan), err, takeSkippedRows(c, relation, plan, skipped)); err != nil {
		return err
	}
	c.Add(relation)
	c.SetSentRows(relation, history) // only now has it its final id
	return nil
}

// temporaryIfNeeded gives the name of a view, marked as temporary if its query uses anything that is.
func temporaryIfNeeded(c *staging.Change, d derivation) *pg.RangeVar {
	env := c.Environment()
	env.History = true
	plan, err := translate.Query(d.query, env) // derive reports any error
	isTemporary := func(id uint64) bool { return c.Catalog().ByID(id).IsTemporary() }
	if err != nil || d.name.Relpersistence == "t" || !slices.ContainsFunc(plan.Objects(), isTemporary) {
		return d.name
	}
	c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `view "%s" will be a temporary view`, d.name.Relname))
	name := proto.CloneOf(d.name)
	name.Relpersistence = "t"
	return name
}

func (d derivation) checkClosingClauses() error {
	refusal := func(clause string) *sqlerr.Error {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "a %s cannot have %s", d.kind, clause)
	}
	switch {
	case d.kind == catalog.View && d.query.HasClosingClause():
		return refusal("EMIT CHANGES, SINCE or FOR").
			WithHint("Those clauses cover a whole statement. Write them in the query that reads the view.")
	case d.noData && d.kind != catalog.MaterializedView:
		return refusal("WITH NO DATA")
	case d.query.For != nil:
		return refusal("a FOR clause").At(d.query.For.Location).WithHint("It runs until it is dropped.")
	case d.query.Emit != nil:
		return refusal("EMIT CHANGES").At(d.query.Emit.Location).
			WithHint("Keep the result in a materialized view, and write EMIT CHANGES in the query that reads it.")
	}
	return nil
}

// describeDerived gives a relation its query, and the columns and options that go with it.
func describeDerived(c *staging.Change, relation *catalog.Relation, d derivation) (*translate.Plan, error) {
	if err := c.Options().Init(relation, d.options); err != nil {
		return nil, err
	}
	env := c.Environment()
	env.ToStore = true
	// Whether a plain view is read live is up to each query that uses it.
	if env.History = !relation.IsStored(); relation.IsStored() {
		env.Defines = relation
	}
	plan, err := translate.Query(d.query, env)
	if err != nil {
		return nil, err
	}
	if err := c.CheckReads(relation, plan.Uses); err != nil {
		return nil, err
	}
	if relation.HasContents() && plan.Since.Kind == graph.SincePosition {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, "a materialized view cannot have SINCE POSITION").
			WithHint("It would lack the rows that later changes take back. Use SINCE NOW, or SINCE d AGO.")
	}
	if err := takeColumns(relation, plan, d.columnNames); err != nil {
		return nil, err
	}
	relation.Query = c.StoredText(d.query.SQL(), plan.Bindings)
	relation.Unpopulated = d.noData
	return plan, checkCheckOption(c, relation)
}

// checkCheckOption refuses WITH CHECK OPTION on a view that cannot be written to.
func checkCheckOption(c *staging.Change, view *catalog.Relation) error {
	if view.Options.CheckOption == catalog.NoCheck {
		return nil
	}
	u, err := translate.Updatable(view, c.Environment())
	if err == nil && (u.Obstacle == view || u.Obstacle == nil && !u.IsInsertable()) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", u.Reason)
	}
	return err
}

// derive is describeDerived for a relation that is about to be stored.
func derive(c *staging.Change, relation *catalog.Relation, d derivation) (*translate.Plan, error) {
	plan, err := describeDerived(c, relation, d)
	if err != nil || !relation.IsStored() {
		return plan, err
	}
	plan.Graph = rewrite.Optimize(plan.Graph)
	if err := checkMirrorsFilled(c, relation, plan.Graph); err != nil {
		return nil, err
	}
	for _, notice := range plan.Notices(plan.Graph) {
		c.Notice(notice)
	}
	if relation.Query.Starts, err = c.Engine().Starts(plan.Graph); err != nil {
		return nil, err
	}
	return plan, c.Options().CheckQuality(relation, plan)
}

// takeColumns gives a relation the columns of a query. names, if any, rename the first of them.
func takeColumns(relation *catalog.Relation, plan *translate.Plan, names []string) error {
	if len(names) > len(plan.Columns) {
		return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	for i, output := range plan.Columns {
		column := catalog.Column{Name: output.Name, Type: output.Type, Collation: output.Collation}
		if i < len(names) {
			column.Name = names[i]
		}
		if relation.IsStream() {
			column.IsTime, column.Bound = output.IsTime, output.Bound
		}
		if err := table.AppendColumn(relation, column); err != nil {
			return err
		}
	}
	if time := plan.Graph.Output().Spec.(*graph.Output).Time; relation.IsStream() && time != graph.None && !relation.Options.ChoseCommitTime {
		relation.Time = time
	}
	if relation.HasContents() {
		relation.Key = plan.Key
	}
	return nil
}

// replaceDerived carries out CREATE OR REPLACE of a view or a derived stream that exists.
func replaceDerived(c *staging.Change, old *catalog.Relation, d derivation) error {
	if old.Kind != d.kind {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, old.Name, d.kind).At(d.name.Location).
			WithHint("It is a %s. Drop it first, or choose another name.", old.Kind)
	}
	if err := c.CheckReplaceable(old); err != nil {
		return err
	}
	relation := &catalog.Relation{ID: old.ID, Schema: old.Schema, Name: old.Name, Kind: old.Kind, Comment: old.Comment, Time: catalog.ByCommitTime}
	plan, err := derive(c, relation, d)
	if err != nil {
		return err
	}
	relation.InheritColumnIDs(old)
	if err := rebuild.ReplaceQuery(c, old, relation, plan); err != nil {
		return err
	}
	constraint.FollowColumns(c, old)
	return nil
}
