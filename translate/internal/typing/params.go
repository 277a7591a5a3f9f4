package typing

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// maxParams is as many as the protocol can bind.
const maxParams = 65535

// Params are the parameters of a statement. A prepared statement is translated once to learn their types, and
// again with their values each time that it is run. A nil Params is bound, and has none.
type Params struct {
	types  []types.Type // while describing
	values []train.Value
	bound  bool
}

// Describing starts from the types that the client declared, of which any may be Unknown.
func Describing(declared []types.Type) *Params {
	return &Params{types: append([]types.Type(nil), declared...)}
}

// Bound holds the values to run a statement with.
func Bound(values []train.Value) *Params { return &Params{values: values, bound: true} }

// Types gives the types that were declared or inferred.
func (p *Params) Types() ([]types.Type, error) {
	for i, t := range p.types {
		if t.Kind == types.Unknown {
			return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	return p.types, nil
}

// Values gives the values, and reports whether they are bound yet.
func (p *Params) Values() ([]train.Value, bool) {
	if p == nil {
		return nil, true
	}
	return p.values, p.bound
}

// Fork gives parameters whose types a translation can infer without changing these.
func (p *Params) Fork() *Params {
	if _, bound := p.Values(); bound {
		return p
	}
	return Describing(p.types)
}

// Adopt takes the types that have been inferred for a Fork.
func (p *Params) Adopt(fork *Params) {
	if fork != p {
		p.types = fork.types
	}
}

// IsDescribing reports whether the parameters have no values yet.
func (t *Typer) IsDescribing() bool {
	_, bound := t.config.Params.Values()
	return !bound
}

// Param gives the value of $number, or a placeholder while the statement is being described.
func (t *Typer) Param(number int, location int32) *expr.Expr {
	p, index := t.config.Params, number-1
	switch values, bound := p.Values(); {
	case index < 0 || index >= maxParams || bound && index >= len(values):
		return t.report.Invalid(sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", number).At(location))
	case bound:
		return expr.NewConst(values[index])
	}
	p.types = lists.Extend(p.types, number)
	return &expr.Expr{Op: expr.Param, Type: p.types[index], Index: index}
}

// infer gives a parameter the type that its context asks for.
func (t *Typer) infer(param scalar.Operand, typ types.Type) *expr.Expr {
	known := &t.config.Params.types[param.Index]
	if known.Kind != types.Unknown && !known.Is(typ) {
		t.report.Fail(sqlerr.New(sqlerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", param.Index+1).
			WithDetail("%s versus %s", *known, typ).At(param.Location))
	}
	*known = typ
	return &expr.Expr{Op: expr.Param, Type: *known, Index: param.Index}
}
