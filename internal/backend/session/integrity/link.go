package integrity

import (
	"context"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// link is a foreign key, ready to be enforced.
type link struct {
	*Enforcer
	*catalog.ForeignKeyDefinition
	constraint    *catalog.Relation
	child, parent end
	// conversion gives the keys of children the types of the parent's. It is nil if they are held alike.
	conversion *eval.Program
}

// end is one of the two relations of a foreign key, and the places of its columns there.
type end struct {
	*catalog.Relation
	columns []int
}

func (e end) keyTypes() []types.Type { return lists.Pick(e.Types(), e.columns) }

// enforce readies a foreign key for a function, unless it is dropped while its relations are being locked. written, unless
// it is nil, is one of those as the rows at hand have it.
func (e *Enforcer) enforce(ctx context.Context, constraint, written *catalog.Relation, work func(*link) error) error {
	for _, id := range []uint64{constraint.Of, constraint.ForeignKey.Parent} {
		if err := e.session.Transactions.Locks().Acquire(ctx, lock.Relation(id), lock.RowShare); err != nil {
			return err
		}
	}
	present := e.session.Transactions.Catalog()
	if constraint = present.ByID(constraint.ID); constraint == nil {
		return nil
	}
	l, err := e.link(present, constraint, written)
	if err != nil {
		return err
	}
	return work(l)
}

func (e *Enforcer) link(present *catalog.Snapshot, constraint, written *catalog.Relation) (l *link, err error) {
	endOf := func(id uint64, numbers []int) end {
		r := written
		if r == nil || r.ID != id {
			r = present.ByID(id)
		}
		return end{r, r.AllNumbered(numbers)}
	}
	key := constraint.ForeignKey
	l = &link{Enforcer: e, ForeignKeyDefinition: key, constraint: constraint, child: endOf(constraint.Of, key.Columns), parent: endOf(key.Parent, key.ParentColumns)}
	if slices.Max(l.child.columns) >= len(l.child.Columns) {
		return nil, errNewColumn(l.child.Relation)
	}
	from, to := l.child.keyTypes(), l.parent.keyTypes()
	if slices.EqualFunc(from, to, areHeldAlike) {
		return l, nil
	}
	exprs := make([]*expr.Expr, len(from))
	for i := range exprs {
		exprs[i] = converted(expr.NewColumn(i, from[i]), to[i].Bare())
	}
	l.conversion, err = eval.Compile(exprs, new(e.session.Env.Evaluation()))
	return l, err
}

// areHeldAlike reports whether equal values of two types are the same in a vector.
func areHeldAlike(a, b types.Type) bool {
	return a.Kind == b.Kind || a.IsInteger() && b.IsInteger() || a.IsString() && b.IsString() || a.Layout() == types.Floats && b.Layout() == types.Floats
}

// converted gives the value of another type that equals one, or NULL if there is none, as there is no date for a noon.
func converted(value *expr.Expr, to types.Type) *expr.Expr {
	cast := func(e *expr.Expr, to types.Type) *expr.Expr {
		return &expr.Expr{Op: expr.Cast, Type: to, Args: []*expr.Expr{e}}
	}
	result := cast(value, to)
	if !builtin.CanCast(value.Type, to, builtin.Implicit) {
		isLossy := expr.NewTest(expr.IsDistinct, value, cast(result, value.Type.Bare()))
		result = expr.NewCase(isLossy, expr.NewConst(train.Null(to)), result)
	}
	return expr.NewTry(result)
}

// asParents gives keys of children as those of parents. The result is valid until the next call.
func (l *link) asParents(keys *train.Train) *train.Train {
	if l.conversion == nil {
		return keys
	}
	columns, _ := l.conversion.Run(keys) // Try leaves no failure
	return &train.Train{Columns: columns, Len: keys.Len}
}

// needsParent reports whether a child's key refers to anything. With MATCH FULL, one that is partly NULL refers to what cannot exist.
func (l *link) needsParent(k key) bool {
	nulls := k.nulls()
	return nulls == 0 || l.MatchFull && nulls < len(k.of.Columns)
}

// keysOfChildren copies from whole rows the keys that need a parent.
func (l *link) keysOfChildren(rows *train.Train) (keys keyList) {
	all := &train.Train{Columns: lists.Pick(rows.Columns, l.child.columns), Len: rows.Len}
	for row := range rows.Len {
		if k := (key{all, row}); l.needsParent(k) {
			keys.add(k)
		}
	}
	return keys
}

// open gives a way to find and to lock the newest rows of one of the tables.
func (l *link) open(ctx context.Context, e end) (*table.Writer, error) {
	return l.session.Transactions.Writes().Consult(ctx, e.Relation)
}

// errNoParent is the error for a child's key that no parent has.
func (l *link) errNoParent(k key) error {
	err := l.violation(`insert or update on table "%s" violates foreign key constraint "%s"`, l.child.Name, l.constraint.Name)
	if k.nulls() > 0 {
		return err.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return err.WithDetail(`Key%s is not present in table "%s".`, l.describe(l.child, k), l.parent.Name)
}

// errReferenced is the error for a key that a parent has lost, and a child still has.
func (l *link) errReferenced(k key) error {
	return l.violation(`update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, l.parent.Name, l.constraint.Name, l.child.Name).
		WithDetail(`Key%s is still referenced from table "%s".`, l.describe(l.parent, k), l.child.Name)
}

func (l *link) violation(format string, args ...any) *sqlerr.Error {
	err := sqlerr.New(sqlerr.ForeignKeyViolation, format, args...)
	err.SchemaName, err.Table, err.Constraint = l.child.Schema, l.child.Name, l.constraint.Name
	return err
}

// describe quotes a key, if the role may read the relation that it comes from.
func (l *link) describe(from end, k key) string {
	if l.session.Privileges.Check(from.Relation, access.Select) != nil {
		return ""
	}
	names := lists.Map(from.columns, func(i int) string { return from.Columns[i].Name })
	values := lists.Map(k.of.Columns, func(v *train.Vector) string { return codec.Format(v.Value(k.row), l.session.Env.Zone()) })
	return " (" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
