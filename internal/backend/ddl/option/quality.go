package option

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/shed"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// CheckQuality checks that a relation's qos options suit its query. It optimizes the plan in place.
func (p Parser) CheckQuality(relation *catalog.Relation, plan *translate.Plan) error {
	quality := relation.Options.Quality
	if len(quality.Value) > 0 {
		i := relation.ColumnIndex(quality.Column)
		if i < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in qos_value does not exist`, quality.Column)
		}
		if t := relation.Columns[i].Type; !t.IsInteger() && t.Layout() != types.Floats && t.Kind != types.Numeric {
			return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" named in qos_value is of type %s`, quality.Column, t).WithHint("It has to be a number.")
		}
		if len(quality.Loss) == 0 {
			p.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "qos_value has no effect until qos_loss permits shedding"))
		}
	}
	if len(quality.Loss) > 0 && len(shed.Sites(rewrite.Optimize(plan.Graph), graph.None)) == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, `option "qos_loss" does not apply to %s "%s"`, relation.Kind, relation.Name).
			WithDetail("Its query revises its rows, so dropping any of its input would make them wrong.").
			WithHint("Give it a window, and LOOKUP JOIN for any table, or have it read a derived stream that has qos_loss.")
	}
	return nil
}
