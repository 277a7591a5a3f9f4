package builtin_test

import (
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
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
		{"~", []train.Value{s(strings.Repeat("a", 301) + "b"), s(`^(a*)(a*)(a*)(a*)\1\2\3\4b`)}, huge},
		{"~", []train.Value{s("a"), s(strings.Repeat("(", 1000) + strings.Repeat(")", 1000))}, sqlerr.InvalidRegularExpression},
		{"to_char", []train.Value{billion, s("9RN")}, unsupported},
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

// impatient is a supervisor that stops whatever polls it.
type impatient struct{}

func (impatient) Poll() error    { return sqlerr.New(sqlerr.QueryCanceled, "stopped") }
func (impatient) Grow(int) error { return nil }

func TestOneLongCallCanBeStopped(t *testing.T) {
	many := strings.Repeat
	subject := many("a", 100_000)
	for _, c := range []struct {
		name   string
		result types.Kind
		args   []string
		want   train.Value
	}{
		{"~~", types.Bool, []string{subject + "b", "%" + many("_", 50) + "b%"}, train.Value{Int: 1}},
		{"~", types.Bool, []string{many(subject, 3) + "b", "^.*(ac|b){200}|ab$"}, train.Value{Int: 1}},
		{"regexp_count", types.Int4, []string{subject[:1000], "a|a.*b"}, train.Value{Int: 1000}},
		{"regexp_replace", types.Text, []string{"é" + many(subject, 3) + "éb", "(x){250}|(.)a+", `[\2]`, "g"}, train.Text("[é]éb")},
		{"translate", types.Text, []string{subject + "c", many("b", 50) + "a", ""}, train.Text("c")},
		{"btrim", types.Text, []string{subject + "cé", many("é", 50) + "a"}, train.Text("c")},
	} {
		e := expr.NewCall(c.name, c.result.Type())
		for _, arg := range c.args {
			e.Args = append(e.Args, expr.NewConst(train.Text(arg)))
		}
		if _, err := eval.Constant(e, &eval.Env{Supervisor: impatient{}}); !sqlerr.Is(err, sqlerr.QueryCanceled) {
			t.Errorf("%s: got %v, want it to be stopped", c.name, err)
		}
		if got, err := eval.Constant(e, &eval.Env{}); err != nil || got.Int != c.want.Int || got.Text != c.want.Text {
			t.Errorf("%s: got %v, %v; want %v", c.name, got, err, c.want)
		}
	}
}
