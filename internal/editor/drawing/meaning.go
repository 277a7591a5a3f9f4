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

// A split is sound by construction in all but corners where the planner sees more in one SELECT than
// in several, such as the order of three joins. So the translator has the last word: the boxes must give
// the same columns, end or not as the query does, and need the same operators that hold state.

// meansTheSame holds the SQL that a piece would deploy as against the query that it came from.
func (c *checker) meansTheSame(sub subject, p *piece) bool {
	t := c.newText(p.last)
	c.written = 0
	c.writeQuery(t, p.last.sources[0])
	redrawn, err := sqlfront.ParseQuery(t.String())
	if err != nil || len(t.problems) > 0 {
		return false
	}
	if sub.block != nil {
		return slices.Equal(c.superboxMeaning(p.layer, sub.query), c.superboxMeaning(p.layer, redrawn))
	}
	uses := []*catalog.Relation{sub.relation}
	if sub.relation != nil && sub.relation.Kind == catalog.View { // it may be read in any way
		uses = append(uses, &catalog.Relation{Kind: catalog.MaterializedView}, &catalog.Relation{Kind: catalog.DerivedStream})
	}
	for _, use := range uses {
		if !slices.Equal(c.meaning(sub.query, use), c.meaning(redrawn, use)) {
			return false
		}
	}
	return true
}

// meaning sums up the plan of a query, as that of a relation if one is given. It is nil if there is none.
func (c *checker) meaning(query *sqlfront.Query, of *catalog.Relation) []string {
	env := c.forecast.Environment()
	if env.Stores = of != nil; of != nil {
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

// superboxMeaning sums up the type of a superbox's query, over streams and over their history.
func (c *checker) superboxMeaning(l *layer, query *sqlfront.Query) (facts []string) {
	for tense, stepper := range c.steppers {
		step := translate.Step{Query: query, Inputs: map[string]*translate.Rows{}, Superbox: l.Name, Parameters: l.parameters, MayRetract: true}
		for _, inlet := range l.inlets {
			step.Inputs[inlet.Name], _ = inlet.results[0].in(tense)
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
