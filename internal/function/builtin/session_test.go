package builtin_test

import (
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// settings is a session that has nothing but run-time parameters.
type settings struct {
	builtin.Session
	values map[string]string
}

func (s settings) Setting(name string) (string, bool) {
	value, ok := s.values[name]
	return value, ok
}

func (s settings) SetConfig(name, value string, _ bool) (string, error) {
	s.values[name] = value
	return value, nil
}

func TestSettingsAreReadAndWrittenThroughTheSession(t *testing.T) {
	env := &eval.Env{Session: settings{values: map[string]string{}}}
	ask := func(name string, args ...train.Value) (train.Value, error) {
		e := expr.NewCall(name, types.Text.Type())
		for _, arg := range args {
			e.Args = append(e.Args, expr.NewConst(arg))
		}
		return eval.Constant(e, env)
	}
	name := train.Text("my.option")
	if _, err := ask("current_setting", name); !sqlerr.Is(err, sqlerr.UndefinedObject) {
		t.Errorf("a missing setting gives %v", err)
	}
	if got, err := ask("current_setting", name, train.Bool(true)); err != nil || !got.Null {
		t.Errorf("a setting that may be missing gives %v, %v", got, err)
	}
	if _, err := ask("set_config", name, train.Text("on"), train.Bool(false)); err != nil {
		t.Fatal(err)
	}
	if got, err := ask("current_setting", name); err != nil || got.Text != "on" {
		t.Errorf("after set_config got %v, %v", got, err)
	}
}

func TestTemperatureScales(t *testing.T) {
	double := types.Float8.Type()
	for _, c := range []struct {
		name       string
		from, want float64
	}{{"celsius", 212, 100}, {"celsius", -40, -40}, {"fahrenheit", 20, 68}} {
		got, err := eval.Constant(expr.NewCall(c.name, double, expr.NewConst(train.Value{Type: double, Float: c.from})), &eval.Env{})
		if err != nil || got.Float != c.want {
			t.Errorf("%s(%v) is %v, %v", c.name, c.from, got.Float, err)
		}
	}
}
