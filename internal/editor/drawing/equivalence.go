package drawing

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Splitting a query into boxes preserves its meaning, except in corner cases where the planner sees more in one SELECT
// than in several, such as the order of three joins. So each split is verified with the translator: the boxes must give
// the same columns, end or not as the query does, and need the same stateful operators.

// isEquivalent compares the SQL that a subgraph would deploy as with the query that it came from.
func (c *checker) isEquivalent(target splitTarget, g *subgraph) bool {
	t := c.newText(g.last)
	c.written = 0
	c.writeQuery(t, g.last.sources[0])
	redrawn, err := sqlfront.ParseQuery(t.String())
	if err != nil || len(t.problems) > 0 {
		return false
	}
	if target.block != nil {
		return slices.Equal(c.superboxSummary(g.sheet, target.query), c.superboxSummary(g.sheet, redrawn))
	}
	uses := []*catalog.Relation{target.relation}
	if target.relation != nil && target.relation.Kind == catalog.View { // a view may be read by any kind of query
		uses = append(uses, &catalog.Relation{Kind: catalog.MaterializedView}, &catalog.Relation{Kind: catalog.DerivedStream})
	}
	for _, use := range uses {
		if !slices.Equal(c.planSummary(target.query, use), c.planSummary(redrawn, use)) {
			return false
		}
	}
	return true
}

// planSummary lists the facts about a query's plan that a split must preserve. of is the relation that the query
// defines, or nil. The result is nil if the query does not translate.
func (c *checker) planSummary(query *sqlfront.Query, of *catalog.Relation) []string {
	env := c.forecast.Environment()
	if of != nil {
		if env.History = !of.IsStored(); of.IsStored() {
			env.Defines = &catalog.Relation{Kind: of.Kind, Options: of.Options}
		}
	}
	plan, err := translate.Query(query, env)
	if err != nil {
		return nil
	}
	output := plan.Graph.Output()
	facts := []string{fmt.Sprint(output.Spec, output.Schema.Endless, output.Schema.Retracts, plan.Since, plan.For)}
	for _, column := range plan.Columns {
		if of != nil {
			column.Name = "" // the relation may have names of its own
		}
		facts = append(facts, fmt.Sprint(column.Name, column.Type, column.IsTime))
	}
	var operators []string
	for _, box := range rewrite.Optimize(plan.Graph).Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Map, *graph.Filter, *graph.Restream, *graph.Union, *graph.Scan, *graph.Output:
		case *graph.Join:
			operators = append(operators, fmt.Sprint(spec.Kind(), spec.Type, spec.Lookup, len(spec.Keys), spec.Bound != nil))
		default:
			operators = append(operators, fmt.Sprintf("%T %t", spec, box.Schema.Retracts))
		}
	}
	slices.Sort(operators)
	return append(facts, operators...)
}

// superboxSummary is planSummary for a superbox's query. It lists the output's type, over live streams and over their
// history.
func (c *checker) superboxSummary(l *linkedSheet, query *sqlfront.Query) (facts []string) {
	for mode, stepper := range c.steppers {
		step := translate.Step{Query: query, Inputs: map[string]*translate.Rows{}, Superbox: l.Name, Parameters: l.parameters, MayRetract: true}
		for _, inlet := range l.inlets {
			step.Inputs[inlet.Name], _ = inlet.results[0].in(mode)
		}
		rows, _, err := stepper.Type(step)
		if err != nil {
			facts = append(facts, "")
			continue
		}
		for i, column := range rows.Columns[:rows.Width] {
			facts = append(facts, fmt.Sprint(column.Name, column.Type, column.IsTime, i == rows.Time, rows.Retracts))
		}
	}
	return facts
}
