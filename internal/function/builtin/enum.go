package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

func enumFunctions() []function {
	const anEnum = types.Enum
	return []function{
		def("enum_first", anEnum, enumEnd(func([]types.Label) int { return 0 }), anEnum).nonStrict().stable(),
		def("enum_last", anEnum, enumEnd(func(labels []types.Label) int { return len(labels) - 1 }), anEnum).nonStrict().stable(),
		def("enum_range", AnyArray, perSite(enumRange), anEnum).nonStrict().stable(),
		def("enum_range", AnyArray, perSite(enumRange), anEnum, anEnum).nonStrict().stable(),
	}
}

// ShowsNames reports whether a node may write out as text the labels, the field names or the name of a type that passes a test.
func ShowsNames(node *expr.Expr, test func(types.Type) bool) bool {
	result := node.Type.Kind.Element()
	isText := result.IsString() || result == types.Bpchar || result.IsJSON() || result.IsReference()
	takesType := slices.ContainsFunc(node.Args, func(arg *expr.Expr) bool { return arg.Type.Contains(test) })
	return isText && takesType && (node.Op == expr.Cast || node.Op == expr.Assign || node.Op == expr.Call && node.Name != expr.FieldName)
}

// ReadsNames reports whether a node may make values of a type that passes a test out of text, or from the list of its labels.
func ReadsNames(node *expr.Expr, test func(types.Type) bool) bool {
	switch node.Op {
	case expr.Cast, expr.Assign:
		return node.Type.Contains(test) && !node.Args[0].Type.Contains(test)
	case expr.Call:
		return node.Type.Contains(test) && slices.Contains([]string{"enum_first", "enum_last", "enum_range", expr.PopulateName}, node.Name)
	default:
		return false
	}
}

func enumEnd(place func([]types.Label) int) perSite {
	return func(c *Call) kernel {
		labels := c.out.Type.Definition().Labels
		return func(c *Call) {
			eachText(c, func(dst []byte, _ int) ([]byte, error) {
				if len(labels) == 0 {
					return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", c.out.Type)
				}
				return append(dst, labels[place(labels)].Value...), nil
			})
		}
	}
}

// enumRange lists all the labels, or those between two arguments, of which a NULL is no bound.
func enumRange(c *Call) kernel {
	labels, first, last := c.out.Type.Definition().Labels, c.args[0], c.args[len(c.args)-1]
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			for _, label := range labels {
				if len(c.args) == 1 || (first.NullAt(row) || label.Value >= string(first.TextAt(row))) &&
					(last.NullAt(row) || label.Value <= string(last.TextAt(row))) {
					dst = array.AppendText(dst, []byte(label.Value))
				}
			}
			return dst, c.reserve(dst, 0)
		})
	}
}
