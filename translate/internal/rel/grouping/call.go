package grouping

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
)

// LowerCall restates a call over the positions of its box's input.
func (p *Planner) LowerCall(c *rel.Call, in rel.Computed) graph.AggregateCall {
	return p.lowerCall(c, in, false)
}

func (p *Planner) lowerCalls(calls []*rel.Call, in rel.Computed, inResample bool) []graph.AggregateCall {
	return lists.Map(calls, func(c *rel.Call) graph.AggregateCall { return p.lowerCall(c, in, inResample) })
}

func (p *Planner) lowerCall(c *rel.Call, in rel.Computed, inResample bool) graph.AggregateCall {
	lowered := graph.AggregateCall{
		Name: c.Name, Args: lists.Map(c.Args, in.At), Type: p.columns.At(c.ID).Type,
		Distinct: c.Distinct, Filter: graph.None, Order: in.SortKeys(c.Order), Fold: c.Fold,
	}
	if c.Filter != nil {
		lowered.Filter = in.At(c.Filter)
	}
	switch resamples := c.Name == "locf" || c.Name == "interpolate"; {
	case c.Fold != nil:
		p.checkFoldIgnoresClock(c, in.Relation)
	case resamples && !inResample:
		p.report.Fail(sqlerr.New(sqlerr.WindowingError, "%s is allowed only in a Resample", c.Name).At(c.Location).
			WithHint("Use it with WINDOW RESAMPLE (EVERY …, WITHIN …) or a RESAMPLE JOIN."))
	case resamples && (c.Distinct || len(c.Order) > 0):
		p.report.Fail(sqlerr.New(sqlerr.WindowingError, "%s takes neither DISTINCT nor ORDER BY", c.Name).At(c.Location))
	case resamples || (c.Name == "first" || c.Name == "last") && len(c.Order) == 0: // these go by the time column
		if timed := p.exact.WithStreamTime(in.Relation); p.exact.NeedTime(timed, c.Name+"()", c.Location) {
			lowered.Order = []graph.SortKey{{Column: timed.Position(timed.Time)}}
		}
	}
	return lowered
}

// checkFoldIgnoresClock refuses a user's aggregate that reads the clock, over endless rows. Its functions run
// when a result is needed, and again after a change, so they cannot have the time of each row's commit.
func (p *Planner) checkFoldIgnoresClock(c *rel.Call, in rel.Relation) {
	if in.Endless() && slices.ContainsFunc([]*expr.Expr{c.Fold.Step, c.Fold.Final}, builtin.ReadsClock) && !p.typer.Env().Format1 {
		p.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "aggregate %s cannot read the clock in a continuous query", c.Name).At(c.Location).
			WithDetail("Its functions would keep the time at which the query began.").
			WithHint("Pass the time as an argument. " + present.CommitTimeHint))
	}
}
