package translate

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Target finds a relation that is to be written to.
func Target(name *pg.RangeVar, env *Env) (*catalog.Relation, error) {
	readOnly := sqlerr.New(sqlerr.WrongObjectType, `cannot write to "%s"`, name.Relname).At(name.Location)
	schema := Qualify(name, env)
	if env.SystemView(schema, name.Relname) != nil {
		return nil, readOnly.WithDetail("It describes the server.")
	}
	target, err := lookup(name, schema, env)
	switch {
	case err != nil:
		return nil, err
	case target.Query != nil:
		return nil, readOnly.WithDetail("It is a %s, whose rows come from its query.", target.Kind)
	case schema == catalog.HistorySchema:
		return nil, readOnly.WithHint("Write to the stream itself, in schema public.")
	}
	return target, nil
}

// Default gives the value of a column that a row leaves out.
func Default(column catalog.Column, env *Env) (*expr.Expr, error) {
	t := newTranslator(env, fromHistory)
	e := t.defaultOf(column)
	return e, t.err
}

// Backfill gives the value of a new column in the rows that are already stored.
func Backfill(column catalog.Column, env *Env) (train.Value, error) {
	e, err := Default(column, env)
	switch {
	case err != nil:
		return train.Value{}, err
	case isVolatile(e):
		return train.Value{}, sqlerr.Unsupported("adding a column whose default differs from row to row")
	}
	return eval.Constant(e, env.Eval)
}

// Widens reports whether every value of one type can be cast to another, and is still the same number, time or text.
func Widens(from, to types.Type) bool {
	if to.Kind == types.Text {
		return canCast(from, to, builtin.Assignment)
	}
	return canCast(from, to, builtin.Implicit) && to == to.WithMod(-1)
}

const inDefault = "DEFAULT expressions"

func (t *translator) defaultOf(column catalog.Column) *expr.Expr {
	if column.Default == "" || t.failed() {
		return null(column.Type)
	}
	e := null(column.Type)
	if node, err := sqlfront.ParseExpression(column.Default); t.check(err, nowhere) {
		e = t.assign(t.binder(nil).in(inDefault, 0).bind(node), column)
	}
	if t.failed() {
		t.err = sqlerr.From(t.err).Elsewhere()
	}
	return e
}

// assign converts a value for storing in a column.
func (t *translator) assign(o operand, column catalog.Column) *expr.Expr {
	if !isAssignable(o.Type, column.Type) {
		t.fail(sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" is of type %s but expression is of type %s`, column.Name, column.Type.Kind, o.Type.Kind).
			At(o.location).WithHint("You will need to rewrite or cast the expression."))
		return null(column.Type)
	}
	return t.convert(o, column.Type, expr.Assign)
}

// Insert translates an INSERT. Its plan ends, and has exactly the target's columns.
func Insert(insert *sqlfront.Insert, env *Env) (*Write, error) {
	stmt := insert.Stmt
	target, err := Target(stmt.Relation, env)
	if err != nil {
		return nil, err
	}
	b := newTranslator(env, fromHistory).binder(cmp.Or(insert.Query, &sqlfront.Query{}))
	b.refuse(b.text.HasClosingClause(), "EMIT CHANGES, SINCE or FOR in an INSERT", nowhere)
	b.defineCTEs(stmt.WithClause)
	w := &Write{Target: target, Needs: access.Insert, Inserts: true}
	w.Plan = b.finish(b.insertedRows(insertion{target, b.targetColumns(target, stmt.Cols), stmt.Cols}, stmt.SelectStmt.GetSelectStmt()))
	if stmt.OnConflictClause != nil {
		w.OnConflict = b.onConflict(stmt.OnConflictClause, target, stmt.Relation.Alias)
		if stmt.OnConflictClause.Infer != nil { // naming the key counts as reading it
			w.Needs |= access.Select
		}
		if w.OnConflict.Row != nil {
			w.Needs |= access.Update
		}
	}
	b.returning(w, stmt.ReturningList, stmt.Relation.Alias)
	return w, b.err
}

// insertion says where the values of an INSERT go.
type insertion struct {
	target  *catalog.Relation
	columns []int      // for each value
	written []*pg.Node // the list that names them, if any
}

func (t *translator) targetColumns(target *catalog.Relation, nodes []*pg.Node) []int {
	if len(nodes) == 0 {
		return upTo(len(target.Columns))
	}
	var columns []int
	for _, node := range nodes {
		columns = append(columns, t.targetColumn(target, node.GetResTarget(), columns))
	}
	return columns
}

func (t *translator) targetColumn(target *catalog.Relation, named *pg.ResTarget, earlier []int) int {
	t.refuse(len(named.Indirection) > 0, "a subscript or a field selection", named.Location)
	column, err := targetColumn(target, named.Name, earlier)
	t.check(err, named.Location)
	return column
}

func (b binder) insertedRows(into insertion, stmt *pg.SelectStmt) relation {
	ids := mapped(into.target.Columns, func(c catalog.Column) int { return b.newColumn(c.Name, c.Type) })
	defaults := make([]*expr.Expr, len(ids))
	complete := func(values []operand) []*expr.Expr { return b.completeRow(into, values, defaults) }
	switch {
	case stmt == nil:
		return b.rowsOf(ids, [][]*expr.Expr{complete(nil)})
	case len(stmt.ValuesLists) > 0 && stmt.WithClause == nil && stmt.SortClause == nil && stmt.LimitCount == nil && stmt.LimitOffset == nil:
		// Each value is converted for its column by itself, with no common type between rows.
		return b.rowsOf(ids, mapped(b.valueRows(stmt.ValuesLists, b.in("VALUES", subqueries).valueOrDefault), complete))
	}
	r := b.query(stmt, b.scope)
	row := complete(mapped(r.outputs, func(o output) operand { return o.operand }))
	return b.mapTo(b.provide(r.in, row...), ids, row)
}

// valueOrDefault gives an operand with no expression for DEFAULT.
func (b binder) valueOrDefault(node *pg.Node) operand {
	if keyword := node.GetSetToDefault(); keyword != nil {
		return operand{location: keyword.Location}
	}
	return b.bind(node)
}

// completeRow puts values in their columns, and defaults in the rest, which it keeps for the next row.
func (t *translator) completeRow(into insertion, values []operand, defaults []*expr.Expr) []*expr.Expr {
	if err := checkRowWidth(len(values), len(into.columns), len(into.written) > 0); len(values) > len(into.columns) {
		t.check(err, values[len(into.columns)].location)
	} else if err != nil {
		t.check(err, locationOf(into.written[len(values)]))
	}
	t.spend(len(defaults))
	row := make([]*expr.Expr, len(defaults))
	for i, value := range values {
		if !t.failed() && value.Expr != nil {
			row[into.columns[i]] = t.assign(value, into.target.Columns[into.columns[i]])
		}
	}
	for i, column := range into.target.Columns {
		if row[i] == nil && defaults[i] == nil {
			defaults[i] = t.defaultOf(column)
		}
		if row[i] == nil {
			row[i] = defaults[i]
		}
	}
	return row
}
