package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// A superbox is expanded like a view. Its ports are WITH queries around its query, and its scalar
// parameters are the outermost names.

// Arguments is what the parameters of a superbox stand for.
type Arguments struct {
	Ports   *CTEs
	Scalars scope.Fields
}

// NewArguments has no arguments yet.
func NewArguments() *Arguments { return &Arguments{Ports: (*CTEs)(nil).Nested()} }

// Context is that of the query of a superbox of the given name.
func (a *Arguments) Context(superbox string, text resolve.Text) Context {
	return Context{Text: text, Scope: scope.Of(scope.Item{Name: superbox, Fields: a.Scalars, IsParameters: true}.Names()), CTEs: a.Ports}
}

// AddPlaceholder adds a scalar argument whose value is not known.
func (a *Arguments) AddPlaceholder(name string, typ types.Type) {
	a.Scalars = append(a.Scalars, scope.Field{Name: name, Value: &expr.Expr{Op: expr.Param, Type: typ, Index: len(a.Scalars)}})
}

// parameter is a parameter of a superbox, with its types resolved.
type parameter struct {
	sqlfront.Parameter
	typ     types.Type       // of a scalar
	columns []catalog.Column // of a port
}

func (r *Reader) parameters(text resolve.Text, block *sqlfront.CreateBlock) []parameter {
	return lists.Map(block.Parameters, func(written sqlfront.Parameter) parameter {
		p := parameter{Parameter: written}
		var err error
		switch {
		case !p.IsPort:
			p.typ, err = text.Type(p.Type)
		case p.Type == nil:
			p.columns, err = text.RowColumns(p.Columns)
		default:
			var rowType *catalog.Relation
			if rowType, err = text.RowType(p.Type); err == nil {
				p.columns = rowType.Columns
			}
		}
		r.report.Check(err, p.Location)
		return p
	})
}

// superboxBody translates the query of a superbox. It also gives the number of visible columns.
func (r *Reader) superboxBody(text resolve.Text, block *sqlfront.CreateBlock, args *Arguments) (rel.Relation, int) {
	result, width := r.queries.QueryKeepingTime(block.Query.Select, args.Context(block.Name.Relname, text))
	return r.plan.Build.MaterializeView(result), width
}

// TrySuperbox translates the definition of a superbox over placeholder streams, each ordered by its first column
// of a kind that ordersStream accepts. It gives the visible columns of the result, or nil after an error.
func (r *Reader) TrySuperbox(text resolve.Text, block *sqlfront.CreateBlock, ordersStream func(types.Kind) bool) []int {
	args := NewArguments()
	for _, p := range r.parameters(text, block) {
		if p.IsPort {
			args.Ports.Define(p.Name, r.plan.Build.ScanStream(PlaceholderStream(p.columns, ordersStream)), len(p.columns))
			continue
		}
		if p.Default != nil && !r.report.Failed() {
			r.routines.Default(r.queries.Binder(Context{Text: text}), p.Parameter, p.typ)
		}
		args.AddPlaceholder(p.Name, p.typ)
	}
	out, width := r.superboxBody(text, block, args)
	if r.report.Failed() {
		return nil
	}
	return out.Own()[:width]
}

// PlaceholderStream makes up a stream in which every column that can be a time column is one. It is ordered
// by the first column of a kind that ordersStream accepts, or else by the time of the commit.
func PlaceholderStream(columns []catalog.Column, ordersStream func(types.Kind) bool) *catalog.Relation {
	stream := &catalog.Relation{Kind: catalog.Stream, Columns: slices.Clone(columns), Time: catalog.ByCommitTime}
	for i, c := range slices.Backward(columns) {
		if stream.Columns[i].IsTime = rel.CanBeTime(c.Type.Kind); ordersStream(c.Type.Kind) {
			stream.Time = i
		}
	}
	return stream
}

// superbox expands a use of a superbox.
func (r *Reader) superbox(stored *catalog.Relation, function *pg.RangeFunction, at Context) Source {
	call := syntax.FirstCall(function)
	place := present.Place{Location: call.Location}
	r.report.Refuse(function.IsRowsfrom || function.Ordinality || len(function.Coldeflist) > 0 || call.FuncVariadic,
		"ROWS FROM, WITH ORDINALITY, VARIADIC or a column definition list with a superbox", call.Location)
	r.report.Check(syntax.CheckPlainCall(stored.Name, call), call.Location)
	at.Text.UseCalled(call.Funcname, call.Location, stored)
	at.Text.Mentions().NoteFunction(call.Location, function)
	var parameters []parameter
	r.library.InBlock(stored, place, func(text resolve.Text, block *sqlfront.CreateBlock) { parameters = r.parameters(text, block) })
	args, omitted := r.arguments(stored, parameters, call, at)

	rows, width := r.plan.Build.OneRow(), 0
	r.library.InBlock(stored, place, func(text resolve.Text, block *sqlfront.CreateBlock) {
		for _, p := range omitted {
			args.Scalars = append(args.Scalars, scope.Field{Name: p.Name, Value: r.scalarArgument(p, p.Default, Context{Text: text})})
		}
		rows = r.behindBarrier(stored, text.Catalog, func() (body rel.Relation) {
			body, width = r.superboxBody(text, block, args)
			return body
		})
	})
	item := scope.Item{Name: syntax.LastWord(call.Funcname), Fields: at.Text.UseColumns(stored, r.plan.Columns.Fields(rows.Own()).HideFrom(width))}
	return SourceOf(rows, r.plan.Columns.Declare(item, syntax.Alias(function.Alias)))
}
