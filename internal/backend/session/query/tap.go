package query

import (
	"context"

	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Tap asks for the rows that pass one point of the running network: a relation, or an arc inside a query.
// The running query is not touched. The boxes upstream of the arc run again for the client.
type Tap struct {
	Label    string         // shown in place of SQL
	Relation string         // as SQL; "" for an arc
	Port     graph.Port     // where the arc starts
	Zone     *datetime.Zone // that the arc's query runs in; nil for the session's
	Backlog  int64          // how many past rows of input to start with
}

// PlanTap plans a tap, and describes its result.
func (r *Runner) PlanTap(tap Tap) (plan *translate.Plan, columns []result.Column, err error) {
	if tap.Relation == "" {
		// An arc inside a view may carry rows that the view withholds, so the client needs privileges on all
		// that is scanned. Those of the view's owner do not count.
		g := graph.Upstream(tap.Port)
		plan = &translate.Plan{Graph: g, Bindings: translate.Bindings{Uses: g.Scanned()}, Catalog: r.transactions.Catalog()}
	} else if plan, err = r.planChanges(tap.Relation); err != nil {
		return nil, nil, err
	}
	schema := plan.Graph.Output().Schema
	columns = []result.Column{}
	for _, column := range schema.Columns {
		columns = append(columns, result.Column{Name: column.Name, Type: column.Type})
	}
	if schema.Retracts {
		columns = append(columns, result.Column{Name: "_diff", Type: types.Int4.Type()}, result.Column{Name: "_position", Type: types.Int8.Type()})
	}
	return plan, columns, nil
}

// planChanges plans a query that follows a relation. It shows _diff and _position only if the relation can retract.
func (r *Runner) planChanges(relation string) (*translate.Plan, error) {
	query, err := sqlfront.ParseQuery("SELECT * FROM " + relation + " EMIT CHANGES")
	if err != nil {
		return nil, err
	}
	plan, err := translate.Query(query, r.env.Translation(nil))
	if err != nil {
		return nil, err
	}
	plan.Graph = rewrite.Optimize(plan.Graph)
	output := plan.Graph.Output()
	output.Spec.(*graph.Output).Changes = output.Schema.Retracts
	return plan, nil
}

// OpenTap is Open for a plan that PlanTap has made.
func (r *Runner) OpenTap(ctx context.Context, tap Tap, plan *translate.Plan) (*Source, error) {
	guard := r.privileges.ReadGuard(plan)
	if err := guard.VerifyStart(ctx); err != nil {
		return nil, err
	}
	query := pipeline.Query{
		Graph: plan.Graph, Since: r.db.Executor().Recent(plan.Graph, tap.Backlog), SQL: tap.Label, Role: guard.Role(),
		Env: r.env.Evaluation(), Echo: tap.Relation == "",
	}
	if tap.Zone != nil {
		query.Env.Zone = tap.Zone
	}
	source, err := r.openCursor(ctx, guard, plan, query, 0)
	if sqlerr.Is(err, sqlerr.SnapshotTooOld) { // the rows that would fill its boxes have expired, so use those that are left
		query.Since = graph.Since{Kind: graph.SinceBeginning}
		source, err = r.openCursor(ctx, guard, plan, query, 0)
	}
	if err != nil {
		return nil, err
	}
	source.ends = Ends(plan)
	return source, nil
}
