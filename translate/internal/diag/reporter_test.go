package diag

import (
	"errors"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

func TestTheFirstErrorStays(t *testing.T) {
	var r Reporter
	if !r.Check(nil, 3) || r.Failed() {
		t.Fatal("a nil error failed")
	}
	r.Refuse(true, "XML", 7)
	r.Fail(errors.New("later"))
	if err := sqlerr.From(r.Err()); err.Code != sqlerr.FeatureNotSupported || err.Offset != 8 {
		t.Errorf("got %v at %d", err, err.Offset)
	}
	if r.Amend((*sqlerr.Error).WithoutPosition); sqlerr.From(r.Err()).Offset != 0 {
		t.Error("Amend kept the position")
	}
}

func TestWorkAndDepthAreBounded(t *testing.T) {
	doubled := expr.NewConst(train.Bool(true))
	for range 64 { // a tree of 2^64 nodes, which Reuse must not walk to its end
		doubled = expr.NewTest(expr.And, doubled, doubled)
	}
	for name, exceed := range map[string]func(*Reporter){
		"work":   func(r *Reporter) { r.Charge(maxWork); r.Charge(1) },
		"depth":  func(r *Reporter) { r.Nest(MaxDepth + 1); r.Charge(0) },
		"height": func(r *Reporter) { r.ChargeHeight(MaxDepth + 1) },
		"reuse":  func(r *Reporter) { r.Reuse(doubled) },
	} {
		var r Reporter
		if exceed(&r); !sqlerr.Is(r.Err(), sqlerr.StatementTooComplex) {
			t.Errorf("%s: got %v", name, r.Err())
		}
		r.Reset()
		if r.Charge(maxWork); r.Failed() {
			t.Errorf("%s: Reset left some work", name)
		}
	}
}
