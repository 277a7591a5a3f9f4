package session

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/explain"
	"aurora-sql/translate/rewrite"
)

func (s *Session) compileExplain(statement *sqlfront.Explain, params *translate.Params) (*command, error) {
	produce := func(context.Context) (explain.Plan, error) { return s.explainPersistent(statement) }
	if statement.Statement != nil {
		query, ok := statement.Statement.(*sqlfront.Query)
		if !ok {
			return nil, sqlerr.Unsupported("EXPLAIN of %s", commandName(statement.Statement.SQL())).
				WithHint("EXPLAIN takes a query, or STREAM or MATERIALIZED VIEW and a name.")
		}
		plan, err := translate.Query(query, s.environment(params))
		if err != nil {
			return nil, err
		}
		produce = func(ctx context.Context) (explain.Plan, error) {
			if statement.Analyze {
				return s.analyze(ctx, plan, query.SQL())
			}
			permit := s.permitToRead(plan)
			if err := permit.verify(); err != nil {
				return explain.Plan{}, err
			}
			g := rewrite.Optimize(plan.Graph)
			return explain.Plan{Graph: g, Ends: ends(plan), Remembers: exec.Remembers(g)}, nil
		}
	}
	return textCommand("EXPLAIN", []string{"QUERY PLAN"}, func(ctx context.Context) ([][]string, error) {
		plan, err := produce(ctx)
		if err != nil {
			return nil, err
		}
		if plan.Zone = s.settings.zone; plan.Meters != nil {
			plan.Meters = s.Database.Viewer(s.Database.Catalog(), s.settings.identity.Current, plan.Zone).Meters(plan.Graph, plan.Meters)
		}
		switch statement.Format {
		case "json":
			document, err := plan.JSON()
			return [][]string{{document}}, err
		case "dot":
			return [][]string{{plan.Dot()}}, nil
		}
		return slices.Collect(slices.Chunk(plan.Text(), 1)), nil
	}), nil
}

// analyze runs a query to its end and discards the rows.
func (s *Session) analyze(ctx context.Context, plan *translate.Plan, sql string) (explain.Plan, error) {
	if !ends(plan) {
		return explain.Plan{}, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "EXPLAIN ANALYZE cannot wait for a query that never ends").
			WithHint("Add a LIMIT, or a clause such as FOR '10 seconds'.")
	}
	result, err := s.openPlan(ctx, plan, sql)
	if err != nil {
		return explain.Plan{}, err
	}
	defer result.close()
	_, err = s.drain(ctx, result, func(rowRange) error { return nil })
	return explain.Plan{Graph: result.cursor.Graph, Ends: true, Meters: result.cursor.Meters()}, err
}

func (s *Session) explainPersistent(statement *sqlfront.Explain) (explain.Plan, error) {
	relation, err := s.inspect(statement.Kind, statement.Name)
	if err != nil {
		return explain.Plan{}, err
	}
	if staged := s.staged(); staged != nil {
		if query, isNew, err := staged.NewQuery(relation); err != nil {
			return explain.Plan{}, err
		} else if isNew {
			return explainStaged(query, relation, statement.Analyze)
		}
	}
	queries := s.Database.Engine.Queries(s.settings.zone)
	i := slices.IndexFunc(queries, func(q exec.QueryStatus) bool { return q.Name == relation.Name })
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
func explainStaged(query exec.Query, relation *catalog.Relation, analyze bool) (explain.Plan, error) {
	if analyze {
		return explain.Plan{}, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `the query of %s "%s" has yet to run`, relation.Kind, relation.Name).
			WithHint("It starts when this transaction commits.")
	}
	return explain.Plan{Graph: query.Graph, Ends: query.Graph.Ends()}, nil
}

// compileShowAll compiles SHOW STREAMS or SHOW QUERIES, each of which reads the view of its name.
func (s *Session) compileShowAll(show *sqlfront.Show) (*command, error) {
	query, err := sqlfront.ParseQuery("TABLE aurora." + show.What)
	if err != nil {
		return nil, err
	}
	return s.compileQuery(query, nil)
}

func (s *Session) compileShowCreate(show *sqlfront.ShowCreate) *command {
	return textCommand("SHOW", []string{"name", "sql"}, func(context.Context) (rows [][]string, _ error) {
		for _, name := range database.Overloads(s.definitions(), show.Kind, show.Name) {
			relation, err := s.inspect(show.Kind, name)
			if err != nil {
				return nil, err
			}
			rows = append(rows, []string{relation.Name, database.CreateStatement(relation)})
		}
		return rows, nil
	})
}
