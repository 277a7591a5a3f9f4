package builtin

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

// Declaration describes an overload for the manual.
type Declaration struct {
	Name                  string
	Args                  []string // names of types, which may be polymorphic
	Variadic              bool     // the last argument may be repeated
	Result                string
	Volatility            Volatility
	ReturnsSet, SeesNulls bool
	Internal              bool // the planner calls it for some syntax
}

var internalNames = []string{
	expr.ArrayName, expr.SubscriptName, expr.SliceName, expr.RowName, expr.FieldName, expr.JSONRowName, expr.JSONBAssignName,
	expr.VectorElementsName, expr.PopulateName, expr.PopulateRowName, expr.PopulateRowsName, AtMostOneRow, ValidFraction,
	LeastResult, GreatestResult, RowIDName, RowKeyName,
}

// Declare describes a function that is registered elsewhere.
func Declare(name string, result types.Kind, args ...types.Kind) Declaration {
	d := Declaration{Name: name, Result: declaredName(result)}
	for _, kind := range args {
		d.Args = append(d.Args, declaredName(kind))
	}
	return d
}

// Declarations lists every overload of every function and operator, in order of name.
func Declarations() iter.Seq[Declaration] {
	return func(yield func(Declaration) bool) {
		for _, name := range slices.Sorted(maps.Keys(registry())) {
			for _, f := range registry()[name] {
				if name != castName && !f.isASCIIOnly() && !yield(f.declaration()) {
					return
				}
			}
		}
	}
}

func (f *function) declaration() Declaration {
	d := Declare(f.name, f.result, f.args...)
	d.Variadic, d.Volatility, d.ReturnsSet = f.repeats, f.volatility, f.returnsSet()
	d.SeesNulls, d.Internal = f.seesNulls, slices.Contains(internalNames, f.name)
	var columns []string
	for _, c := range f.columns {
		columns = append(columns, c.Name+" "+declaredName(c.Type.Kind))
	}
	if columns != nil {
		d.Result = "(" + strings.Join(columns, ", ") + ")"
	}
	return d
}
