package translate

import (
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// sampled reads a relation with TABLESAMPLE. There are no pages, so SYSTEM too picks single rows.
func (b binder) sampled(clause *pg.RangeTableSample) source {
	method := lastOf(stringsOf(clause.Method))
	switch {
	case method != "bernoulli" && method != "system":
		b.fail(sqlerr.New(sqlerr.UndefinedObject, "tablesample method %s does not exist", method).At(clause.Location).
			WithHint("The methods are BERNOULLI and SYSTEM."))
	case len(clause.Args) != 1:
		b.fail(sqlerr.New(sqlerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(clause.Args)).
			At(clause.Location))
	}
	name := clause.Relation.GetRangeVar()
	in, it := b.named(name)
	b.samples++
	spec := &graph.Sample{Seed: b.samples, Repeatable: clause.Repeatable != nil}
	spec.Percent = b.sampleArgument(clause.Args[0], "TABLESAMPLE", sqlerr.InvalidTablesampleArgument)
	if !(spec.Percent >= 0 && spec.Percent <= 100) {
		b.fail(sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100"))
	}
	if spec.Repeatable {
		spec.Seed = math.Float64bits(b.sampleArgument(clause.Repeatable, "REPEATABLE", sqlerr.InvalidTablesampleRepeat))
	}
	if scan, ok := in.port.Box.Spec.(*graph.Scan); ok && len(in.ids) > 0 && scan.Contents != nil {
		spec.By = in.positions(b.columns[in.ids[0]].tableKey)
	}
	if len(spec.By) == 0 && in.schema().Retracts {
		b.refuse(len(in.ids) == 0, "TABLESAMPLE of a changing relation that has no columns", clause.Location)
		spec.By = upTo(len(in.ids))
	}
	return source{joinSet: setOf(b.emit(spec, in.ids, in.times(), in)), names: b.alias(it, name.Alias)}
}

func (b binder) sampleArgument(node *pg.Node, construct string, ifNull sqlerr.Code) float64 {
	value := b.constantOf(b.demand(b.in(construct, 0).bind(node), types.Float8, construct), node, "argument of "+construct)
	if value.Null {
		b.fail(sqlerr.New(ifNull, "%s parameter cannot be null", construct))
	}
	return value.Float
}
