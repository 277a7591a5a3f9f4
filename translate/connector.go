package translate

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Feed says how a source or a sink makes the rows that it writes.
type Feed struct {
	Row   []*expr.Expr // for each column of the target, over the inputs
	Draws []Draw       // the inputs of a generator
	Slots []int        // those of a sink, as places in the log
	Uses  []uint64     // what the expressions name
}

// Draw is a value that a generator gives each row.
type Draw struct {
	Kind DrawKind
	Type types.Type
	Args []*expr.Expr // of a walk, over the draws before it
}

// DrawKind says what is drawn.
type DrawKind uint8

// Every generator has the first three, in this order.
const (
	DrawNumber DrawKind = iota
	DrawSource
	DrawTime
	DrawUniform     // from 0 up to 1
	DrawNormal      // with mean 0 and deviation 1
	DrawExponential // with mean 1
	DrawUUID
	DrawWalk
)

// generation collects the draws of a generator's SELECT list.
type generation struct{ draws []Draw }

// Generator translates the SELECT of a source. With no query it takes the stored one.
func Generator(source *catalog.Relation, query *sqlfront.Query, env *Env) (*Feed, error) {
	env.Defines = source
	t := newTranslator(env, fromHistory)
	b := t.binder(query)
	if query == nil {
		b = t.stored(source.Query)
	}
	if b.checkSelectListOnly(); b.failed() {
		return nil, b.err
	}
	t.generation = &generation{}
	offered := t.alias(item{name: "generator", fields: []field{
		{name: "n", value: t.draw(DrawNumber, types.Int8)}, {name: "source", value: t.draw(DrawSource, types.Int4)},
	}}, nil)
	t.draw(DrawTime, types.Timestamptz)
	outputs := b.within(&scope{names: offered}).in("a generator", 0).selectList(b.text.Select.TargetList, offered)
	row := t.rowFor(env.Catalog.Lookup(source.Connector.Into), mapped(outputs, func(o output) operand { return o.operand }))
	if t.failed() {
		return nil, t.err
	}
	return &Feed{Row: mapped(row, overDraws), Draws: t.generation.draws, Uses: slices.Sorted(maps.Keys(t.seen))}, nil
}

func (b binder) checkSelectListOnly() {
	s := b.text.Select
	if b.failed() {
		return
	}
	clauses := len(s.FromClause) + len(s.GroupClause) + len(s.WindowClause) + len(s.SortClause) + len(s.DistinctClause) +
		len(s.ValuesLists) + len(s.LockingClause)
	if clauses > 0 || s.Op != pg.SetOperation_SETOP_NONE || s.WithClause != nil || s.IntoClause != nil || s.WhereClause != nil ||
		s.HavingClause != nil || s.LimitCount != nil || s.LimitOffset != nil || b.text.HasClosingClause() || b.text.Window(s) != nil {
		b.fail(sqlerr.Unsupported("anything but a SELECT list in a generator").At(b.text.Location).
			WithHint("Limit its rows with the option rows, and do the rest in a query on its stream."))
	}
}

// rowFor gives values to the first columns of a stream, and defaults to the rest.
func (t *translator) rowFor(target *catalog.Relation, values []operand) []*expr.Expr {
	if len(values) > len(target.Columns) {
		t.fail(sqlerr.New(sqlerr.SyntaxError, `there are %d values for the %d columns of stream "%s"`, len(values), len(target.Columns), target.Name).
			At(values[len(target.Columns)].location))
	}
	row := t.completeRow(insertion{target: target, columns: upTo(len(target.Columns))}, values, make([]*expr.Expr, len(target.Columns)))
	for _, column := range target.Columns[min(len(values), len(row)):] {
		if column.NotNull && column.Default == "" {
			t.fail(sqlerr.New(sqlerr.NotNullViolation, `column "%s" of stream "%s" would be given no value`, column.Name, target.Name).
				WithHint("Values go to a stream's columns in order. This one cannot be NULL, and has no default."))
		}
	}
	return row
}

func (t *translator) draw(kind DrawKind, typ types.Kind, args ...*expr.Expr) *expr.Expr {
	g := t.generation
	g.draws = append(g.draws, Draw{kind, typ.Type(), mapped(args, overDraws)})
	return g.ref(len(g.draws) - 1)
}

// ref stands for a draw. It is no column yet, because in the body of a function those are its arguments.
func (g *generation) ref(draw int) *expr.Expr {
	return &expr.Expr{Op: expr.Param, Type: g.draws[draw].Type, Index: draw}
}

// overDraws makes columns of the references to draws.
func overDraws(e *expr.Expr) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Param {
			return nil
		}
		return expr.NewColumn(node.Index, node.Type)
	})
}

var (
	clockTypes = map[string]types.Kind{
		"now": types.Timestamptz, "current_timestamp": types.Timestamptz, "transaction_timestamp": types.Timestamptz,
		"statement_timestamp": types.Timestamptz, "clock_timestamp": types.Timestamptz,
		"localtimestamp": types.Timestamp, "current_date": types.Date, "localtime": types.Time,
	}
	drawParameters = map[string][]string{
		"random": {}, "gen_random_uuid": {}, "random_normal": {"mean", "sd"}, "random_exponential": {"mean"},
		"random_walk": {"start", "step", "low", "high"},
	}
)

// drawn is the call of a function that a generator computes itself, or nil. Its value depends on the
// row's number alone, so it is the same however the rows fall into commits.
func (t *translator) drawn(name string, location int32, args []operand) *expr.Expr {
	if t.generation == nil {
		return nil
	}
	if kind, ok := clockTypes[name]; ok && len(args) == 0 {
		return t.cast(unwritten(t.generation.ref(int(DrawTime))), kind.Type(), location)
	}
	parameters, ok := drawParameters[name]
	if !ok {
		return nil
	}
	if len(args) != len(parameters) {
		return t.invalid(sqlerr.New(sqlerr.UndefinedFunction, "function %s takes %d arguments", name, len(parameters)).At(location))
	}
	values := make([]*expr.Expr, len(args))
	for i, arg := range args {
		if !canCast(arg.Type, types.Float8.Type(), builtin.Assignment) {
			return t.invalid(sqlerr.New(sqlerr.UndefinedFunction, "the %s of %s must be a number, not of type %s", parameters[i], name, arg.Type.Kind).At(arg.location))
		}
		values[i] = t.coerce(arg, types.Float8.Type())
	}
	apply := func(operator string, a, b *expr.Expr) *expr.Expr { return expr.NewCall(operator, a.Type, a, b) }
	switch name {
	case "random":
		return t.draw(DrawUniform, types.Float8)
	case "gen_random_uuid":
		return t.draw(DrawUUID, types.UUID)
	case "random_normal":
		return apply("+", values[0], apply("*", values[1], t.draw(DrawNormal, types.Float8)))
	case "random_exponential":
		return apply("*", values[0], t.draw(DrawExponential, types.Float8))
	}
	return t.draw(DrawWalk, types.Float8, values...)
}

// Sink translates the copying of the columns that a sink's stream had when the sink was made.
func Sink(sink *catalog.Relation, env *Env) (*Feed, error) {
	env.Defines = sink
	t, feed, from := newTranslator(env, fromHistory), &Feed{}, env.Catalog.Lookup(sink.Connector.From)
	var inputs relation
	read := func(slot int) operand {
		id := t.newColumn("", from.StoredTypes()[slot])
		inputs.ids, feed.Slots = append(inputs.ids, id), append(feed.Slots, slot)
		return unwritten(t.ref(id))
	}
	var values []operand
	for _, name := range sink.Query.Columns[from.ID] {
		i := from.ColumnIndex(name)
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
		}
		column, value := from.Columns[i], read(from.Slot(i))
		for _, slot := range column.Earlier {
			value = unwritten(&expr.Expr{Op: expr.Coalesce, Type: column.Type, Args: []*expr.Expr{value.Expr, t.assign(read(slot), column)}})
		}
		values = append(values, value)
	}
	row := t.rowFor(env.Catalog.Lookup(sink.Connector.Into), values)
	if t.failed() {
		return nil, t.err
	}
	feed.Row = mapped(row, inputs.localize)
	return feed, nil
}
