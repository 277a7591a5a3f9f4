package bind

import (
	"fmt"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// rowID reads the ctid of a table, which is computed from its primary key.
func (b Binder) rowID(item *scope.Item, location int32) *expr.Expr {
	table := item.Table
	switch {
	case b.text.IsStored():
		return b.report.Invalid(sqlerr.Unsupported("ctid in a stored definition").At(location))
	case len(table.Key) == 0:
		return b.report.Invalid(sqlerr.Unsupported("ctid of a table without a primary key").At(location).
			WithHint("Rows have no address here, so nothing else tells equal ones apart. Give %q a primary key.", table.Name))
	}
	fields := lists.Pick(item.Fields, table.Key)
	key := b.typer.Record(lists.Map(fields, func(f scope.Field) string { return f.Name }),
		lists.Map(fields, func(f scope.Field) *expr.Expr { return b.Read(f, location).Expr }))
	// A table that the transaction gives another key counts as another table.
	identity := fmt.Sprint(table.ID, lists.Map(table.Key, table.ColumnID), lists.Map(key.Args, func(e *expr.Expr) uint32 { return e.Type.OID() }))
	b.typer.NoteSessionCall(scope.RowID)
	id := expr.NewCall(builtin.RowIDName, types.TID.Type(), expr.NewConst(train.Text(identity)), key)
	if item.Nullable {
		return expr.NewCase(scalar.IsNull(b.Read(fields[0], location).Expr), scalar.Null(id.Type), id)
	}
	return id
}

// byKey restates ctid = value as equalities of the primary key, by which the planner can find the row. It leaves any other
// expression as it is.
func (o operators) byKey(test *expr.Expr) *expr.Expr {
	if test.Op != expr.Call || test.Name != "=" {
		return test
	}
	for side, id := range test.Args {
		if id.Op != expr.Call || id.Name != builtin.RowIDName || scalar.IsVolatile(test) {
			continue
		}
		table, key := id.Args[0], id.Args[1]
		wanted := o.typer.RecordFields(expr.NewCall(builtin.RowKeyName, key.Type, table, test.Args[1-side]))
		return scalar.AllOf(lists.Map(lists.UpTo[int](len(wanted)), func(i int) *expr.Expr {
			return o.typer.Apply("=", key.Args[i], o.report.Reuse(wanted[i].Value))
		})...)
	}
	return test
}
