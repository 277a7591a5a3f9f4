package statement

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/reach"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/explain"
)

// explainer compiles EXPLAIN.
type explainer struct {
	db           *database.Database
	env          *environment.Env
	transactions *transaction.Manager
	privileges   *privilege.Checker
	client       frontend.Client
	queries      *query.Runner
}

func (e *explainer) statement(statement *sqlfront.Explain, params *translate.Params) (*portal.Command, error) {
	produce := func(context.Context) (explain.Plan, error) { return e.persistent(statement) }
	switch syntax := statement.Statement.(type) {
	case nil:
	case *sqlfront.Query:
		plan, err := translate.Query(syntax, e.env.Translation(params))
		if err != nil {
			return nil, err
		}
		produce = func(ctx context.Context) (explain.Plan, error) {
			if statement.Analyze {
				return e.analyze(ctx, plan, syntax.SQL())
			}
			return e.optimize(plan)
		}
	default:
		var err error
		if produce, err = e.write(statement, params); err != nil {
			return nil, err
		}
	}
	return portal.Text("EXPLAIN", []string{"QUERY PLAN"}, func(ctx context.Context) ([][]string, error) {
		plan, err := produce(ctx)
		if err != nil {
			return nil, err
		}
		return e.print(plan, statement.Format)
	}), nil
}

func (e *explainer) print(plan explain.Plan, format string) ([][]string, error) {
	if plan.Zone = e.env.Zone(); plan.Meters != nil {
		plan.Meters = e.db.Viewer(e.db.Catalog(), e.env.Role(), plan.Zone).Meters(plan.Graph, plan.Meters)
	}
	plan.Graph = e.db.Viewer(e.transactions.Catalog(), e.env.Role(), plan.Zone).UnderPresentNames(plan.Graph)
	switch format {
	case "json":
		document, err := plan.JSON()
		return [][]string{{document}}, err
	case "dot":
		return [][]string{{plan.Dot()}}, nil
	}
	return slices.Collect(slices.Chunk(plan.Text(), 1)), nil
}

// optimize shows a query as it would run.
func (e *explainer) optimize(plan *translate.Plan) (explain.Plan, error) {
	guard := e.privileges.ReadGuard(plan)
	if err := guard.Verify(); err != nil {
		return explain.Plan{}, err
	}
	g := e.queries.Optimize(plan)
	return explain.Plan{Graph: g, Ends: query.Ends(plan), Remembers: reach.Remembers(g)}, nil
}

// analyze runs a query to its end and discards the rows.
func (e *explainer) analyze(ctx context.Context, plan *translate.Plan, sql string) (explain.Plan, error) {
	if !query.Ends(plan) {
		return explain.Plan{}, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "EXPLAIN ANALYZE cannot wait for a query that never ends").
			WithHint("Add a LIMIT, or a clause such as FOR '10 seconds'.")
	}
	source, err := e.queries.Open(ctx, plan, sql)
	if err != nil {
		return explain.Plan{}, err
	}
	defer source.Close()
	_, err = result.Drain(ctx, source, e.client.Flush, result.Ignore)
	return explain.Plan{Graph: source.Cursor().Graph, Ends: true, Meters: source.Cursor().Meters()}, err
}

// persistent shows the query of a derived stream or a materialized view.
func (e *explainer) persistent(statement *sqlfront.Explain) (explain.Plan, error) {
	relation, err := e.privileges.Inspect(statement.Kind, statement.Name)
	if err != nil {
		return explain.Plan{}, err
	}
	if staged := e.transactions.Staged(); staged != nil {
		if starting, isNew, err := staged.NewQuery(relation); err != nil {
			return explain.Plan{}, err
		} else if isNew {
			return explainStaged(starting, relation, statement.Analyze)
		}
	}
	queries := e.db.Monitor().Queries(e.env.Zone())
	i := slices.IndexFunc(queries, func(q monitor.QueryStatus) bool { return q.Relation != nil && q.Relation.ID == relation.ID })
	if i < 0 {
		return explain.Plan{}, sqlerr.New(sqlerr.WrongObjectType, `%s "%s" has no running query`, relation.Kind, relation.Name).
			WithHint("Only a derived stream or a materialized view has boxes of its own.")
	}
	plan := explain.Plan{Graph: queries[i].Graph, Ends: queries[i].Graph.Ends()}
	if q := queries[i]; statement.Analyze {
		plan.Meters, plan.Service = q.Meters, &explain.Service{DelayMicros: q.OutputDelay, ShedRows: q.ShedRows}
		if q.HasUtility {
			plan.Service.Utility = &q.Utility
		}
	}
	return plan, nil
}

// explainStaged shows a query that will start when the transaction commits.
func explainStaged(starting pipeline.Query, relation *catalog.Relation, analyze bool) (explain.Plan, error) {
	if analyze {
		return explain.Plan{}, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `the query of %s "%s" has yet to run`, relation.Kind, relation.Name).
			WithHint("It starts when this transaction commits.")
	}
	return explain.Plan{Graph: starting.Graph, Ends: starting.Graph.Ends()}, nil
}
