package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// A row expression, such as a CHECK or the key of an index, reads the columns of one relation, by their places in its Columns.

// RowClause is where a row expression stands.
type RowClause struct {
	Name      string // for messages, as in "check constraints"
	Construct string // if the value must be a boolean, what asks for one, as in "CHECK"
}

// The clauses.
var (
	CheckClause          = RowClause{Name: "check constraints", Construct: "CHECK"}
	IndexKeyClause       = RowClause{Name: "index expressions"}
	IndexPredicateClause = RowClause{Name: "index predicates", Construct: "WHERE"}
)

// BindRow checks a row expression that a statement has written.
func BindRow(relation *catalog.Relation, node *pg.Node, clause RowClause, env *Env) (*expr.Expr, Bindings, error) {
	t := newTranslation(env, fromHistory)
	value := t.rowExpression(t.library.Statement(nil), relation, node, clause)
	return value, t.bindings(), t.report.Err()
}

// StoredRow translates a stored row expression.
func StoredRow(relation *catalog.Relation, stored *catalog.Query, clause RowClause, env *Env) (value *expr.Expr, _ error) {
	t := newTranslation(env, fromHistory)
	t.library.InExpression(stored, func(text resolve.Text, node *pg.Node) { value = t.rowExpression(text, relation, node, clause) })
	return value, t.report.Err()
}

// IsImmutable reports whether an expression depends on nothing but its row and the time zone.
func IsImmutable(e *expr.Expr) bool {
	_, needsSession := builtin.NeedsSession(e)
	spells := typing.Spellings{}
	e.Any(func(node *expr.Expr) bool { spells = append(spells, node); return false })
	return !needsSession && !spells.Show(typing.IsEnum) && !spells.Read(typing.IsEnum) && !scalar.IsVolatile(e) && !builtin.ReadsClock(e)
}

func (t *translation) rowExpression(text resolve.Text, relation *catalog.Relation, node *pg.Node, clause RowClause) (value *expr.Expr) {
	b, ids := t.overRow(text, relation)
	if b = b.In(clause.Name, 0); clause.Construct != "" {
		value = b.BindAs(node, types.Bool, clause.Construct)
	} else {
		value = t.typer.Typed(b.Bind(node))
	}
	if t.report.Failed() {
		return nil
	}
	return rel.Localize(value, ids)
}

// overRow gives a binder that sees the columns of a relation, and the ids of those.
func (t *translation) overRow(text resolve.Text, relation *catalog.Relation) (bind.Binder, []int) {
	columns := t.plan.Columns
	ids := columns.NewStored(relation.Columns)
	if relation.IsStream() {
		ids = append(ids, columns.New(catalog.CommitTimeName, types.Timestamptz.Type()))
	}
	names := text.Row(relation, columns.Fields(ids)).Names()
	return t.binder(text).Within(scope.Of(names)), ids
}

// ExpressionName is what an index calls a key that is an expression.
func ExpressionName(node *pg.Node) string {
	if name := syntax.OutputName(node, nil); name != "?column?" {
		return name
	}
	return "expr"
}
