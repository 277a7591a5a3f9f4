package translate

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// Default gives the value of a column that a row leaves out.
func Default(column catalog.Column, env *Env) (*expr.Expr, error) {
	t := newTranslation(env, fromHistory)
	e := t.assigner().defaultOf(column)
	return e, t.report.Err()
}

// BindDefault checks the default that a statement gives a column.
func BindDefault(column catalog.Column, node *pg.Node, env *Env) (Bindings, error) {
	t := newTranslation(env, fromHistory)
	t.assigner().readDefault(t.library.Statement(nil), node, column)
	return t.bindings(), t.report.Err()
}

// assigner gives values to the columns of a row that is to be written.
type assigner struct {
	report  *diag.Reporter
	typer   *typing.Typer
	library *resolve.Library
	binder  func(resolve.Text) bind.Binder
}

func (t *translation) assigner() assigner {
	return assigner{t.report, t.typer, t.library, t.binder}
}

// assign converts a value for storing in a column. An operand without an expression stands for DEFAULT.
func (a assigner) assign(value scalar.Operand, column catalog.Column) *expr.Expr {
	if value.Expr == nil {
		return a.defaultOf(column)
	}
	if !isAssignable(value.Type, column.Type) {
		a.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" is of type %s but expression is of type %s`, column.Name, column.Type.Bare(), value.Type.Bare()).
			At(value.Location).WithHint("You will need to rewrite or cast the expression."))
		return scalar.Null(column.Type)
	}
	return a.typer.Assign(value, column.Type)
}

// valueOrDefault reads a value that may be the keyword DEFAULT, for which it gives an operand without an expression.
func valueOrDefault(b bind.Binder, node *pg.Node) scalar.Operand {
	if keyword := node.GetSetToDefault(); keyword != nil {
		return scalar.At(nil, keyword.Location)
	}
	return b.Bind(node)
}

func (a assigner) defaultOf(column catalog.Column) *expr.Expr {
	e := scalar.Null(column.Type)
	if column.Identity != nil {
		return a.typer.Assign(scalar.Synthetic(nextIdentity(column.Identity)), column.Type)
	}
	if column.Default != nil {
		a.library.InExpression(column.Default, func(text resolve.Text, node *pg.Node) { e = a.readDefault(text, node, column) })
	}
	return e
}

func nextIdentity(identity *catalog.Identity) *expr.Expr {
	sequence := train.Value{Type: types.RegClass.Type(), Text: string(codec.AppendReference(nil, catalog.OID(identity.Sequence), ""))}
	return expr.NewCall(builtin.NextIdentityName, types.Int8.Type(), expr.NewConst(sequence))
}

func (a assigner) readDefault(text resolve.Text, node *pg.Node, column catalog.Column) *expr.Expr {
	return a.assign(a.binder(text).In(bind.ColumnDefault, 0).Bind(node), column)
}

// column finds the column that an item of a column list or of SET names. It must not be among some earlier ones.
func (a assigner) column(target *catalog.Relation, named *pg.ResTarget, earlier []int) int {
	a.report.Refuse(len(named.Indirection) > 0, "a subscript or a field selection", named.Location)
	column, err := targetColumn(target, named.Name, earlier)
	a.report.Check(err, named.Location)
	return column
}

// rowMaker makes whole rows of a relation from values for some of its columns.
type rowMaker struct {
	assigner
	target     *catalog.Relation
	columns    []int             // for each value
	written    []*pg.Node        // the list that names those columns, if there is one
	overriding pg.OverridingKind // what becomes of a value for an identity column
	cached     []*expr.Expr      // the defaults that have been needed so far, by column
}

// into reads the column list of an INSERT, which may be empty.
func (a assigner) into(target *catalog.Relation, written []*pg.Node) rowMaker {
	m := rowMaker{assigner: a, target: target, written: written, cached: make([]*expr.Expr, len(target.Columns))}
	if len(written) == 0 {
		m.columns = lists.UpTo[int](len(target.Columns))
	}
	for _, node := range written {
		m.columns = append(m.columns, a.column(target, node.GetResTarget(), m.columns))
	}
	return m
}

// row puts values in their columns, and defaults in the rest.
func (m rowMaker) row(values []scalar.Operand) []*expr.Expr {
	if err := checkRowWidth(len(values), len(m.columns), len(m.written) > 0); len(values) > len(m.columns) {
		m.report.Check(err, values[len(m.columns)].Location)
	} else if err != nil {
		m.report.Check(err, syntax.Location(m.written[len(values)]))
	}
	m.report.Charge(len(m.cached))
	row := make([]*expr.Expr, len(m.cached))
	for i, value := range values {
		if m.report.Failed() || value.Expr == nil {
			continue
		}
		column := m.target.Columns[m.columns[i]]
		if row[m.columns[i]] = m.assign(value, column); column.Identity != nil && m.overriding == pg.OverridingKind_OVERRIDING_USER_VALUE {
			row[m.columns[i]] = nil
		} else if column.IsGenerated() {
			m.report.Fail(errGenerated(`cannot insert a non-DEFAULT value into column "%s"`, column))
		} else if column.IsIdentityAlways() && m.overriding != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE {
			m.report.Fail(errGenerated(`cannot insert a non-DEFAULT value into column "%s"`, column).WithHint("Use OVERRIDING SYSTEM VALUE to override."))
		}
	}
	for i, column := range m.target.Columns {
		if row[i] == nil && (m.cached[i] == nil || scalar.IsVolatile(m.cached[i])) { // one volatile node has one value
			m.cached[i] = m.defaultOf(column)
		}
		row[i] = cmp.Or(row[i], m.cached[i])
	}
	return row
}

// set gives a row as a SET list leaves it.
func (a assigner) set(b bind.Binder, target *catalog.Relation, old []*expr.Expr, list []*pg.Node) []*expr.Expr {
	row := slices.Clone(old)
	assignedTwice := func(column string) {
		a.report.Fail(sqlerr.New(sqlerr.SyntaxError, `multiple assignments to same column "%s"`, column))
	}
	for _, node := range list {
		named := node.GetResTarget()
		a.checkUpdatable(target, named)
		if column := target.ColumnIndex(named.Name); len(named.Indirection) > 0 && column >= 0 && old[column].Type.Kind == types.JSONB {
			if row[column] != old[column] && row[column].Name != expr.JSONBAssignName {
				assignedTwice(named.Name)
			}
			row[column] = b.AssignJSONB(row[column], named, a.assign(b.Bind(named.Val), target.Columns[column]))
			continue
		}
		if column := target.ColumnIndex(named.Name); len(named.Indirection) > 0 && column >= 0 && named.Indirection[0].GetString_() != nil {
			row[column] = b.AssignField(row[column], named.Indirection, named.Location, func(field string, to types.Type) *expr.Expr {
				return a.assign(b.Bind(named.Val), catalog.Column{Name: field, Type: to})
			})
			continue
		}
		column, value := a.column(target, named, nil), named.Val
		if multiple := value.GetMultiAssignRef(); multiple != nil {
			value = a.pick(multiple)
		}
		if a.report.Failed() {
			break
		}
		if row[column] != old[column] {
			assignedTwice(named.Name)
		}
		row[column] = a.assign(valueOrDefault(b, value), target.Columns[column])
	}
	return row
}

// checkUpdatable refuses an item of SET that gives a generated column, or an identity that is GENERATED ALWAYS, anything but DEFAULT.
func (a assigner) checkUpdatable(target *catalog.Relation, named *pg.ResTarget) {
	i, value := target.ColumnIndex(named.Name), named.Val
	if i < 0 || !target.Columns[i].IsGenerated() && !target.Columns[i].IsIdentityAlways() {
		return
	}
	if multiple := value.GetMultiAssignRef(); multiple != nil {
		value = a.pick(multiple)
	}
	if value.GetSetToDefault() == nil {
		a.report.Fail(ErrOnlyDefault(target.Columns[i]))
	}
}

// pick finds the value for one column of SET (a, b) = (x, y).
func (a assigner) pick(ref *pg.MultiAssignRef) *pg.Node {
	row, location := ref.Source.GetRowExpr(), syntax.Location(ref.Source)
	a.report.Refuse(row == nil, "assigning to several columns from anything but a list of values", location)
	if len(row.GetArgs()) != int(ref.Ncolumns) {
		a.report.Fail(sqlerr.New(sqlerr.SyntaxError, "number of columns does not match number of values").At(location))
		return nil
	}
	return row.Args[ref.Colno-1]
}
