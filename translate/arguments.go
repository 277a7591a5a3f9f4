package translate

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

const pathParameters = "target path vars={} silent=false"

// parameters lists those of the functions that take named arguments, with any defaults.
var parameters = map[string]string{
	"make_interval":     "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0",
	"jsonb_set":         "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax":     "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":      "jsonb_in path replacement insert_after=false",
	"jsonb_path_exists": pathParameters, "jsonb_path_match": pathParameters,
	"jsonb_path_query": pathParameters, "jsonb_path_query_array": pathParameters, "jsonb_path_query_first": pathParameters,
}

// arguments puts named arguments in their places.
func (b binder) arguments(function string, nodes []*pg.Node) []operand {
	declared := strings.Fields(parameters[strings.TrimSuffix(function, "_tz")])
	first := slices.IndexFunc(nodes, func(node *pg.Node) bool { return node.GetNamedArgExpr() != nil })
	if first < 0 || len(declared) < len(nodes) {
		return mapped(nodes, b.argumentBinder(function))
	}
	names := mapped(declared, func(parameter string) string { return strings.Split(parameter, "=")[0] })
	misfit := func(node *pg.Node) []operand {
		b.fail(sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these named arguments", function).
			At(locationOf(node)).WithHint("Its arguments are %s.", strings.Join(names, ", ")))
		return nil
	}
	args := make([]operand, len(names))
	for i, node := range nodes {
		at, value := i, node
		if named := node.GetNamedArgExpr(); named != nil {
			at, value = slices.Index(names, named.Name), named.Arg
		} else if i > first {
			b.fail(sqlerr.New(sqlerr.SyntaxError, "positional argument cannot follow named argument").At(locationOf(node)))
		}
		if at < 0 || args[at].Expr != nil {
			return misfit(node)
		}
		args[at] = b.bind(value)
	}
	for i, arg := range args {
		switch _, text, hasDefault := strings.Cut(declared[i], "="); {
		case arg.Expr != nil:
		case hasDefault:
			args[i] = unwritten(expr.NewConst(train.Value{Type: types.Unknown.Type(), Text: text}))
		default:
			return misfit(nodes[first])
		}
	}
	return args
}
