package jsonpath

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

func packString(text string) jsonb.Value { return jsonb.Scalar(jsontext.String, []byte(text)) }

func packNumber(d decimal.Decimal) jsonb.Value {
	return jsonb.Scalar(jsontext.Number, d.AppendText(nil))
}

func packInt(n int) jsonb.Value { return packNumber(decimal.FromInt(int64(n))) }

func numberOf(v jsonb.Value) decimal.Decimal {
	d, _ := decimal.Parse(v.Scalar()) // it was a numeric before it was packed
	return d
}

func isOneNumber(items []jsonb.Value) bool {
	return len(items) == 1 && items[0].Type() == jsontext.Number
}

// number packs a result, and charges its length to the run's cost.
func (r *Runner) number(d decimal.Decimal) (jsonb.Value, error) {
	v := packNumber(d)
	return v, r.charge(len(v))
}

var operations = map[string]func(a, b decimal.Decimal) (decimal.Decimal, error){
	"+": decimal.Decimal.Add, "-": decimal.Decimal.Sub, "*": decimal.Decimal.Mul, "/": decimal.Decimal.Div, "%": decimal.Decimal.Mod,
}

func (r *Runner) compute(s *step, item jsonb.Value, in scope) (jsonb.Value, error) {
	defer r.drop(len(r.found))
	lefts, err := r.operand(s.left, item, in, true)
	if err != nil {
		return nil, err
	}
	switch rights, err := r.operand(s.right, item, in, true); {
	case err != nil:
		return nil, err
	case !isOneNumber(lefts):
		return nil, fault(sqlerr.SingletonJSONItemRequired, "left operand of jsonpath operator %s is not a single numeric value", s.name)
	case !isOneNumber(rights):
		return nil, fault(sqlerr.SingletonJSONItemRequired, "right operand of jsonpath operator %s is not a single numeric value", s.name)
	default:
		d, err := operations[s.name](numberOf(lefts[0]), numberOf(rights[0]))
		if err != nil {
			return nil, Fault{err}
		}
		return r.number(d)
	}
}

// signs applies a prefix operator to each item of its operand.
func (r *Runner) signs(s *step, item jsonb.Value, in scope) error {
	mark := len(r.found)
	items, err := r.operand(s.left, item, in, true)
	items = slices.Clone(items)
	r.drop(mark)
	for i := 0; err == nil && i < len(items); i++ {
		switch v := items[i]; {
		case v.Type() != jsontext.Number && in.probes && s.next == nil:
		case v.Type() != jsontext.Number:
			err = fault(sqlerr.JSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", s.name)
		case s.name == "+":
			err = r.run(s.next, v, in)
		default:
			if v, err = r.number(numberOf(v).Neg()); err == nil {
				err = r.run(s.next, v, in)
			}
		}
	}
	return err
}

// method applies an item method, such as .size(). The result is nil if it gives no item.
func (r *Runner) method(name string, item jsonb.Value, in scope) (jsonb.Value, error) {
	switch t := item.Type(); {
	case name == "type":
		return packString(t.String()), nil
	case name == "size" && t == jsontext.Array:
		return packInt(item.Len()), nil
	case name == "size" && !r.strict:
		return packInt(1), nil
	case name == "size":
		return nil, in.mismatch(sqlerr.JSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
	case name == "double" && (t == jsontext.Number || t == jsontext.String):
		return r.double(item)
	case t != jsontext.Number:
		return nil, fault(sqlerr.NonNumericJSONItem, "jsonpath item method .%s() can only be applied to a numeric value", name)
	case name == "abs":
		return r.number(numberOf(item).Abs())
	}
	round := decimal.Decimal.Ceil
	if name == "floor" {
		round = decimal.Decimal.Floor
	}
	d, err := round(numberOf(item))
	if err != nil {
		return nil, err
	}
	return r.number(d)
}

func (r *Runner) double(item jsonb.Value) (jsonb.Value, error) {
	text := strings.TrimSpace(string(item.Scalar()))
	f, err := strconv.ParseFloat(text, 64)
	digits, _, _ := strings.Cut(strings.ToLower(text), "e")
	switch {
	case err != nil || math.IsNaN(f) || math.IsInf(f, 0) || f == 0 && strings.ContainsAny(digits, "123456789"):
		return nil, fault(sqlerr.NonNumericJSONItem, "argument of jsonpath item method .double() is not a valid double precision number")
	case item.Type() == jsontext.Number:
		return item, nil
	}
	return r.number(decimal.FromFloat(f, 64))
}
