package translate

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
)

// The definitions of users' functions.

const inFunction = "the body of a function"

// routineType reads the type of a parameter or a result, which as in PostgreSQL has no modifier.
func (b binder) routineType(name *pg.TypeName) types.Type {
	last := lastOf(stringsOf(name.Names))
	rowType := b.env.Catalog.Lookup(last)
	typ, err := Type(name)
	if sqlerr.Is(err, sqlerr.UndefinedObject) && (strings.HasPrefix(last, "any") || last == "void" || last == "trigger" || rowType != nil) {
		err = sqlerr.Unsupported("a parameter or result of type %s", last)
	}
	if !b.check(err, name.Location) {
		return types.Text.Type()
	}
	return typ.WithMod(-1)
}

// checkFunction completes a routine that has its parameters.
func (b binder) checkFunction(block *sqlfront.CreateBlock, routine *catalog.Routine) {
	invalid := func(message string) { b.fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "%s", message)) }
	routine.Volatility, routine.Body = "volatile", block.BodyText
	given := map[string]bool{}
	for _, option := range block.Options {
		if given[option.Defname] {
			b.fail(sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location))
		}
		given[option.Defname] = true
		switch word := option.Arg.GetString_().GetSval(); option.Defname {
		case "language":
			b.refuse(word != "sql", "LANGUAGE "+word, option.Location)
		case "as":
			b.refuse(len(option.Arg.GetList().Items) > 1, "a function in an object file", option.Location)
			routine.Body = option.Arg.GetList().Items[0].GetString_().GetSval()
		case "volatility":
			routine.Volatility = word
		case "strict":
			routine.Strict = option.Arg.GetBoolean().GetBoolval()
		case "parallel": // a query runs on one core, which honors each of the three
			if word != "safe" && word != "restricted" && word != "unsafe" {
				b.fail(sqlerr.New(sqlerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`))
			}
		case "security":
			b.refuse(option.Arg.GetBoolean().GetBoolval(), "SECURITY DEFINER", option.Location)
		default:
			b.refuse(true, "the option "+strings.ToUpper(option.Defname)+" of a function", option.Location)
		}
	}
	switch isInline := block.Function.SqlBody != nil; {
	case !isInline && !given["language"]:
		invalid("no language specified")
	case block.Function.ReturnType == nil:
		invalid("function result type must be specified")
	case isInline && given["as"]:
		invalid("duplicate function body specified")
	case !isInline && !given["as"]:
		invalid("no function body specified")
	}
	if b.failed() {
		return
	}
	routine.Result = b.routineType(block.Function.ReturnType)
	for i, p := range block.Parameters {
		if p.Default != nil {
			b.parameterDefault(p, routine.Parameters[i].Type)
		}
	}
	if b.failed() {
		return
	}
	if b.functionBody(block, routine); b.failed() && given["as"] {
		b.err = sqlerr.From(b.err).Elsewhere().WithWhere("function %s", routine.Signature())
	}
}

// functionBody gives the expression of a function, whose columns are the arguments.
func (b binder) functionBody(block *sqlfront.CreateBlock, routine *catalog.Routine) *expr.Expr {
	node, err := bodyOf(block, routine)
	if !b.check(err, nowhere) {
		return null(routine.Result)
	}
	ids := mapped(routine.Parameters, func(p catalog.Parameter) int { return b.newColumn(p.Name, p.Type) })
	fields := b.fieldsOf(ids)
	b = b.in(inFunction, 0).within(&scope{names: names{[]item{{name: routine.Name, fields: fields}}, fields}})
	b.positional = append([]*expr.Expr{}, b.refs(ids)...)
	value := b.bindTyped(node)
	if !b.failed() && !canCast(value.Type, routine.Result, builtin.Assignment) {
		b.fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", routine.Result).
			WithDetail("Actual return type is %s.", value.Type))
	}
	if b.failed() {
		return null(routine.Result)
	}
	body := b.convert(unwritten(value), routine.Result, expr.Assign)
	if routine.Strict && len(ids) > 0 {
		body = expr.NewCase(anyOf(mapped(b.positional, isNull)...), null(routine.Result), body)
	}
	return body.Renumber(func(id int) int { return slices.Index(ids, id) })
}

var errFunctionBody = sqlerr.Unsupported("a function that is more than one expression").
	WithHint("Write RETURN expression, or SELECT expression. Read relations in a view or a superbox.")

// bodyOf finds the one expression that a function is.
func bodyOf(block *sqlfront.CreateBlock, routine *catalog.Routine) (*pg.Node, error) {
	var query *pg.SelectStmt
	if body := block.Function.SqlBody; body == nil {
		statements, err := sqlfront.Parse(routine.Body)
		if err != nil {
			return nil, err
		}
		if len(statements) == 1 {
			if q, ok := statements[0].(*sqlfront.Query); ok && !q.HasClosingClause() && q.Window(q.Select) == nil {
				query = q.Select
			}
		}
	} else if body.GetReturnStmt() != nil {
		return body.GetReturnStmt().Returnval, nil
	} else if statements := body.GetList().Items[0].GetList().GetItems(); len(statements) == 1 {
		if statements[0].GetReturnStmt() != nil {
			return statements[0].GetReturnStmt().Returnval, nil
		}
		query = statements[0].GetSelectStmt()
	}
	bare := &pg.SelectStmt{TargetList: query.GetTargetList(), LimitOption: query.GetLimitOption(), Op: pg.SetOperation_SETOP_NONE}
	switch {
	case query == nil || !proto.Equal(query, bare):
		return nil, errFunctionBody
	case len(query.TargetList) != 1:
		return nil, sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", routine.Result).
			WithDetail("Final statement must return exactly one column.")
	}
	return query.TargetList[0].GetResTarget().Val, nil
}
