// Package typing builds typed expressions from operands by PostgreSQL's rules: it reads literals, infers the
// types of parameters, inserts casts, and chooses among the overloads of built-in functions and operators.
// It knows no syntax and no names of columns.
package typing

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/scalar"
)

// Config is what typing depends on besides the operands.
type Config struct {
	Eval       *eval.Env
	Params     *Params
	Persistent bool // the query is to be run by the server, outside any session
	Connector  bool // it is that of a source or a sink, whose rows are stored as they are made
	Live       bool // the query is continuous
}

// Typer types the expressions of one translation.
type Typer struct {
	report      *diag.Reporter
	config      Config
	clock       *present.Tracker
	written     WrittenAt
	intrinsics  Intrinsics // or nil
	spellings   Spellings
	sessionCall string
}

// New makes a Typer.
func New(report *diag.Reporter, clock *present.Tracker, config Config) *Typer {
	return &Typer{report: report, config: config, clock: clock, written: WrittenAt{Zone: config.Eval.Zone, Now: config.Eval.Now}}
}

// Env is the environment in which constants are evaluated.
func (t *Typer) Env() *eval.Env { return t.config.Eval }

// InUTC reports whether the statement's time zone is UTC, in which every day has 24 hours.
func (t *Typer) InUTC() bool { return t.config.Eval.Zone.Name() == "UTC" }

// Evaluate computes an expression that reads no column. The value is not known if the expression has a
// parameter that is yet to be bound, or after an error.
func (t *Typer) Evaluate(e *expr.Expr) (value train.Value, known bool, err error) {
	if t.report.Failed() || e.Any(func(node *expr.Expr) bool { return node.Op == expr.Param }) {
		return train.Value{}, false, nil
	}
	value, err = eval.Constant(e, t.config.Eval)
	return value, true, err
}

// Constant computes an expression that must read no column. what is its name in messages. If the value is not
// known, Constant gives a small positive one, which passes every check that callers make.
func (t *Typer) Constant(e *expr.Expr, what string, location int32) train.Value {
	if !scalar.ReadsNoColumn(e) {
		t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "%s must not contain variables", what).At(location))
	}
	t.clock.CheckNotFrozen(e)
	value, known, err := t.Evaluate(e)
	if t.report.Check(err, diag.Nowhere) && known {
		return value
	}
	return train.Value{Type: e.Type, Int: 1, Interval: datetime.Interval{Micros: 1}}
}

// ConstantElements lists the elements of an array that is known before the query runs, and nothing for any other.
func (t *Typer) ConstantElements(list *expr.Expr) []*expr.Expr {
	if !scalar.IsFixed(list) {
		return nil
	}
	value, known, err := t.Evaluate(list)
	if !known || err != nil || value.Null {
		return nil
	}
	elements := train.NewVector(list.Type.Element())
	array.Unpack(elements, []byte(value.Text))
	return lists.Map(lists.UpTo[int](elements.Len()), func(i int) *expr.Expr { return expr.NewConst(elements.Value(i)) })
}
