package typing

import (
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/scalar"
)

func newTyper(config Config) (*Typer, *diag.Reporter) {
	report := &diag.Reporter{}
	config.Eval = &eval.Env{}
	return New(report, present.NewTracker(report, nil), config), report
}

func column(kind types.Kind, location int32) scalar.Operand {
	return scalar.At(expr.NewColumn(0, kind.Type()), location)
}

func quoted(text string) scalar.Operand {
	return scalar.Synthetic(expr.NewConst(train.Value{Type: types.Unknown.Type(), Text: text}))
}

func TestALiteralTakesTheTypeOfItsContext(t *testing.T) {
	typer, report := newTyper(Config{})
	if sum := typer.Operator("+", 0, column(types.Int8, 0), quoted("42")); !sum.Args[1].Equal(scalar.Bigint(42)) {
		t.Errorf("got %v, %v", sum.Args[1], report.Err())
	}
	if typer.Typed(quoted("42")).Type.Kind != types.Text {
		t.Error("a literal with no context is not text")
	}
	if typer.Operator("+", 0, column(types.Int8, 0), quoted("x")); !sqlerr.Is(report.Err(), sqlerr.InvalidTextRepresentation) {
		t.Errorf("got %v", report.Err())
	}
}

func TestUnify(t *testing.T) {
	typer, report := newTyper(Config{})
	if _, common := typer.Unify("CASE", column(types.Int4, 0), quoted("1.5"), column(types.Numeric, 0)); common.Kind != types.Numeric || report.Failed() {
		t.Errorf("got %v, %v", common, report.Err())
	}
	typer.Unify("CASE", column(types.Int4, 10), column(types.Int8, 20), column(types.Bool, 30), column(types.Date, 40))
	if !report.Failed() || sqlerr.From(report.Err()).Offset != 31 {
		t.Errorf("the error is not at the first branch that does not fit: %v", report.Err())
	}
}

func TestParametersAreInferredOnce(t *testing.T) {
	params := Describing(nil)
	typer, report := newTyper(Config{Params: params})
	first, again := scalar.Synthetic(typer.Param(1, 0)), scalar.Synthetic(typer.Param(1, 0))
	if _, err := params.Types(); !sqlerr.Is(err, sqlerr.IndeterminateDatatype) {
		t.Errorf("before any use: %v", err)
	}
	typer.Operator("=", 0, column(types.Date, 0), first)
	if got, err := params.Types(); err != nil || got[0].Kind != types.Date {
		t.Errorf("got %v, %v", got, err)
	}
	if typer.Require(again, types.Bool.Type(), "WHERE"); !sqlerr.Is(report.Err(), sqlerr.AmbiguousParameter) {
		t.Errorf("a second type gave %v", report.Err())
	}
}

func TestTodayIsTheDayOnWhichTheTextWasWritten(t *testing.T) {
	typer, _ := newTyper(Config{})
	typer.SetWritten(WrittenAt{Now: 3*datetime.Day + datetime.Second})
	if got := typer.Parse("today", types.Timestamptz.Type(), 0); got.Value.Int != 3*datetime.Day {
		t.Errorf("got %v", got.Value.Int)
	}
}

func TestCallsThatDependOnTheSession(t *testing.T) {
	typer, report := newTyper(Config{Live: true})
	if typer.Call("current_user"); typer.SessionCall() != "" {
		t.Error("current_user is the same for all the sessions of a role")
	}
	if typer.Call("pg_backend_pid"); typer.SessionCall() != "pg_backend_pid" || report.Failed() {
		t.Errorf("got %q, %v", typer.SessionCall(), report.Err())
	}
	typer, report = newTyper(Config{Persistent: true})
	if typer.Call("current_user"); !sqlerr.Is(report.Err(), sqlerr.FeatureNotSupported) {
		t.Errorf("a persistent query gave %v", report.Err())
	}
}
