package routine

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/syntax"
)

// CheckParameters checks the list of parameters of a function, an aggregate or a superbox.
func CheckParameters(parameters []sqlfront.Parameter) error {
	if len(parameters) > bind.MaxArguments {
		return sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", bind.MaxArguments)
	}
	for i, p := range parameters {
		if p.Name != "" && slices.ContainsFunc(parameters[:i], func(other sqlfront.Parameter) bool { return other.Name == p.Name }) {
			return sqlerr.New(sqlerr.InvalidFunctionDefinition, "parameter name %q used more than once", p.Name)
		}
		if i > 0 && p.Default == nil && parameters[i-1].Default != nil {
			return sqlerr.New(sqlerr.InvalidFunctionDefinition, "input parameters after one with a default value must also have defaults")
		}
	}
	return nil
}

// Define checks the definition of a function or an aggregate, and describes it for the catalog.
func (r *Inliner) Define(b bind.Binder, block *sqlfront.CreateBlock) *catalog.Routine {
	routine := &catalog.Routine{Name: block.Name.Relname}
	for _, p := range block.Parameters {
		routine.Parameters = append(routine.Parameters, catalog.Parameter{Name: p.Name, Type: r.valueType(b.Text(), p.Type), Default: p.DefaultText})
	}
	if block.Kind == sqlfront.Function {
		r.defineFunction(b, block, routine)
	} else {
		_, routine.Result = r.fold(b, block, routine)
	}
	return routine
}

// WithTexts gives a copy of a routine that has the body and the defaults of another statement of its definition.
func WithTexts(routine *catalog.Routine, block *sqlfront.CreateBlock) *catalog.Routine {
	copied := *routine
	copied.Body, copied.Parameters = block.BodyText, slices.Clone(routine.Parameters)
	for _, option := range block.Options {
		if option.Defname == "as" {
			copied.Body = option.Arg.GetList().Items[0].GetString_().GetSval()
		}
	}
	for i, p := range block.Parameters {
		copied.Parameters[i].Default = p.DefaultText
	}
	return &copied
}

// valueType reads the type of a parameter or a result, which as in PostgreSQL has no modifier.
func (r *Inliner) valueType(text resolve.Text, name *pg.TypeName) types.Type {
	last := syntax.LastWord(name.Names)
	typ, err := text.Type(name)
	if sqlerr.Is(err, sqlerr.UndefinedObject) && (strings.HasPrefix(last, "any") || last == "trigger") || typ.Element() == types.Record.Type() {
		err = sqlerr.Unsupported("a parameter or result of type %s", last)
	}
	if !r.report.Check(err, name.Location) {
		return types.Text.Type()
	}
	return typ.WithMod(-1)
}

// defineFunction completes a routine that has its parameters.
func (r *Inliner) defineFunction(b bind.Binder, block *sqlfront.CreateBlock, routine *catalog.Routine) {
	invalid := func(message string) { r.report.Fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "%s", message)) }
	given := r.functionOptions(block, routine)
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
	if r.report.Failed() {
		return
	}
	routine.Result = r.valueType(b.Text(), block.Function.ReturnType)
	for i, p := range block.Parameters {
		if p.Default != nil {
			r.Default(b, p, routine.Parameters[i].Type)
		}
	}
	if r.report.Failed() {
		return
	}
	if r.body(b, block, routine, nil); given["as"] { // positions in a quoted body are not those of the statement
		r.report.Amend(func(err *sqlerr.Error) *sqlerr.Error {
			return err.WithoutPosition().WithWhere("function %s", routine.Signature())
		})
	}
}

// functionOptions reads the options of CREATE FUNCTION into a routine, and says which were given.
func (r *Inliner) functionOptions(block *sqlfront.CreateBlock, routine *catalog.Routine) (given map[string]bool) {
	routine.Volatility, routine.Body, given = "volatile", block.BodyText, map[string]bool{}
	for _, option := range block.Options {
		if given[option.Defname] {
			r.report.Fail(sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location))
		}
		given[option.Defname] = true
		switch word := option.Arg.GetString_().GetSval(); option.Defname {
		case "language":
			r.report.Refuse(word != "sql", "LANGUAGE "+word, option.Location)
		case "as":
			r.report.Refuse(len(option.Arg.GetList().Items) > 1, "a function in an object file", option.Location)
			routine.Body = option.Arg.GetList().Items[0].GetString_().GetSval()
		case "volatility":
			routine.Volatility = word
		case "strict":
			routine.Strict = option.Arg.GetBoolean().GetBoolval()
		case "parallel": // a query evaluates its expressions on one core, which satisfies all three
			if word != "safe" && word != "restricted" && word != "unsafe" {
				r.report.Fail(sqlerr.New(sqlerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`))
			}
		case "security":
			r.report.Refuse(option.Arg.GetBoolean().GetBoolval(), "SECURITY DEFINER", option.Location)
		default:
			r.report.Refuse(true, "the option "+strings.ToUpper(option.Defname)+" of a function", option.Location)
		}
	}
	return given
}
