package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

const pathParameters = "target path vars={} silent=false"

// namedParameters lists the parameters of the built-in functions that take named arguments, with any defaults.
var namedParameters = map[string]string{
	"make_interval":     "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0",
	"jsonb_set":         "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax":     "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":      "jsonb_in path replacement insert_after=false",
	"jsonb_path_exists": pathParameters, "jsonb_path_match": pathParameters,
	"jsonb_path_query": pathParameters, "jsonb_path_query_array": pathParameters, "jsonb_path_query_first": pathParameters,
}

// needTypes has the functions that make JSON of their first argument, which for that must have a type of its own.
var needTypes = []string{"to_json", "to_jsonb", "json_agg", "jsonb_agg", "array_to_json"}

func (b Binder) typedArguments(nodes []*pg.Node) []scalar.Operand {
	args := lists.Map(nodes, b.Bind)
	if args[0].Type.Kind == types.Unknown {
		b.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown").
			WithHint("Cast the argument, as in 'a'::text."))
	}
	return args
}

// Arguments reads the arguments of a built-in function or aggregate, in the order of its parameters.
func (b Binder) Arguments(function string, nodes []*pg.Node) []scalar.Operand {
	if slices.Contains(needTypes, function) && len(nodes) > 0 {
		return b.typedArguments(nodes)
	}
	declared := strings.Fields(namedParameters[strings.TrimSuffix(function, "_tz")])
	firstNamed := slices.IndexFunc(nodes, func(node *pg.Node) bool { return node.GetNamedArgExpr() != nil })
	if firstNamed < 0 || len(declared) < len(nodes) {
		return lists.Map(nodes, b.Bind)
	}
	names := lists.Map(declared, func(parameter string) string { return strings.Split(parameter, "=")[0] })
	mismatch := func(node *pg.Node) []scalar.Operand {
		b.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these named arguments", function).
			At(syntax.Location(node)).WithHint("Its arguments are %s.", strings.Join(names, ", ")))
		return nil
	}
	args := make([]scalar.Operand, len(names))
	for i, node := range nodes {
		at, value := i, node
		if named := node.GetNamedArgExpr(); named != nil {
			at, value = slices.Index(names, named.Name), named.Arg
		} else if i > firstNamed {
			b.report.Fail(sqlerr.New(sqlerr.SyntaxError, "positional argument cannot follow named argument").At(syntax.Location(node)))
		}
		if at < 0 || args[at].Expr != nil {
			return mismatch(node)
		}
		args[at] = b.Bind(value)
	}
	for i, arg := range args {
		switch _, text, hasDefault := strings.Cut(declared[i], "="); {
		case arg.Expr != nil:
		case hasDefault:
			args[i] = scalar.Synthetic(untyped(text))
		default:
			return mismatch(nodes[firstNamed])
		}
	}
	return args
}
