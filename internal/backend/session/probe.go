package session

import (
	"context"

	"aurora-sql/exec"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Probe is a place in the running network whose rows a client wants to see.
type Probe struct {
	Label string // stands for its SQL
	// The place is a Relation or, if that is empty, a Port of a query that runs in some Zone.
	Relation string
	Port     graph.Port
	Zone     *datetime.Zone // nil for the session's
	// Backlog is how many rows of input from the past are to show in the result.
	Backlog int64
}

// Follow sends the rows of a probe, as Query does those of a continuous SELECT.
func (s *Session) Follow(ctx context.Context, probe Probe) error {
	s.showActive(probe.Label)
	defer s.showIdle()
	s.begin()
	err := s.timed(ctx, func(ctx context.Context) error {
		cmd, err := s.replanning(func() (*command, error) { return s.compileProbe(probe) })
		if err != nil {
			return err
		}
		p := &portal{command: cmd, columns: cmd.columns, describes: true}
		defer p.close()
		tag, _, err := s.run(ctx, p, unlimited)
		if err == nil {
			s.client.Complete(tag)
		}
		return err
	})
	if err != nil {
		return sqlerr.From(err).Elsewhere()
	}
	return s.commitImplicit(ctx)
}

func (s *Session) compileProbe(probe Probe) (*command, error) {
	plan, err := s.planProbe(probe)
	if err != nil {
		return nil, err
	}
	open := func(ctx context.Context) (rows, error) { return s.openProbe(ctx, probe, plan) }
	return &command{columns: probeColumns(plan.Graph), open: open, verb: "SELECT"}, nil
}

func (s *Session) planProbe(probe Probe) (*translate.Plan, error) {
	if probe.Relation == "" {
		// An inner arc may have rows that a view withholds, so the rights of no view's owner count.
		g := graph.Upstream(probe.Port)
		return &translate.Plan{Graph: g, Uses: g.Scanned(), Catalog: s.definitions()}, nil
	}
	query, err := sqlfront.ParseQuery("SELECT * FROM public." + sqlfront.QuoteIdentifier(probe.Relation) + " EMIT CHANGES")
	if err != nil {
		return nil, err
	}
	plan, err := translate.Query(query, s.environment(nil))
	if err != nil {
		return nil, err
	}
	plan.Graph = rewrite.Optimize(plan.Graph)
	output := plan.Graph.Output()
	output.Spec.(*graph.Output).Changes = output.Schema.Retracts
	return plan, nil
}

func probeColumns(g *graph.Graph) []pgwire.Column {
	columns := []pgwire.Column{}
	for _, column := range g.Output().Schema.Columns {
		columns = append(columns, pgwire.Column{Name: column.Name, Type: column.Type})
	}
	if g.Output().Schema.Retracts {
		columns = append(columns, pgwire.Column{Name: "_diff", Type: types.Int4.Type()}, pgwire.Column{Name: "_position", Type: types.Int8.Type()})
	}
	return columns
}

func (s *Session) openProbe(ctx context.Context, probe Probe, plan *translate.Plan) (rows, error) {
	permit := s.permitToRead(plan)
	if err := permit.admit(ctx); err != nil {
		return nil, err
	}
	query := exec.Query{
		Graph: plan.Graph, Since: s.Database.Engine.Recent(plan.Graph, probe.Backlog), SQL: probe.Label, Role: permit.who.Current,
		Env: s.evaluation(), Echo: probe.Relation == "",
	}
	if probe.Zone != nil {
		query.Env.Zone = probe.Zone
	}
	result, err := s.openCursor(ctx, permit, query, 0)
	if sqlerr.Is(err, sqlerr.SnapshotTooOld) { // what would fill its boxes has expired
		query.Since = graph.Since{Kind: graph.SinceBeginning}
		result, err = s.openCursor(ctx, permit, query, 0)
	}
	if err != nil {
		return nil, err
	}
	result.ends = ends(plan)
	return result, nil
}
