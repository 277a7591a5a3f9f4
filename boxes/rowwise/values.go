package rowwise

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// values is a list of rows written out in the query. Having no input, it sends them on End.
type values struct {
	operator.Stateless
	out   operator.Outlet
	env   *eval.Env
	rows  [][]*expr.Expr
	train *train.Train
}

// NewValues makes the operator of a VALUES list.
func NewValues(node *graph.Box, spec *graph.Values, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return &values{out: out, env: env, rows: spec.Rows, train: train.New(node.Schema.Types())}, nil
}

func (*values) Push(int, *train.Train) error { return nil }

func (v *values) End(int) error {
	row := make([]train.Value, len(v.train.Columns))
	for i, exprs := range v.rows {
		for column, e := range exprs {
			var err error
			if row[column], err = eval.Constant(e, v.env); err != nil {
				return err
			}
		}
		v.train.AppendValues(row...)
		if v.train.Full() || i == len(v.rows)-1 {
			if err := v.out.Send(0, v.train); err != nil {
				return err
			}
			v.train.Reset()
		}
	}
	return nil
}
