package builtin_test

import (
	"strings"
	"testing"

	"aurora-sql/internal/eval"
	"aurora-sql/internal/expr"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

func TestRefusals(t *testing.T) {
	const huge, unsupported = sqlerr.ProgramLimitExceeded, sqlerr.FeatureNotSupported
	s, billion := train.Text, train.Int(types.Int4, 1e9)
	long := s(strings.Repeat("a", 1<<16))
	for _, c := range []struct {
		name string
		args []train.Value
		want sqlerr.Code
	}{
		{"repeat", []train.Value{s("ab"), billion}, huge},
		{"lpad", []train.Value{s("ab"), billion}, huge},
		{"replace", []train.Value{long, s("a"), long}, huge},
		{"format", []train.Value{s("%*s"), billion, s("a")}, huge},
		{"~", []train.Value{s("aa"), s(`(a)\1`)}, unsupported},
		{"~", []train.Value{s("ab"), s(`a(?=b)`)}, unsupported},
		{"~", []train.Value{s("äb"), s(`\yb`)}, unsupported},
		{"substring", []train.Value{s("a12"), s(`.*?\d+`)}, unsupported},
		{"to_char", []train.Value{billion, s("RN")}, unsupported},
		{"version", nil, unsupported},
	} {
		e := expr.NewCall(c.name, types.Text.Type())
		if c.name == "~" {
			e.Type = types.Bool.Type()
		}
		for _, arg := range c.args {
			e.Args = append(e.Args, expr.NewConst(arg))
		}
		if _, err := eval.Constant(e, &eval.Env{}); !sqlerr.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
	}
}
