package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// KeepTime ends the select list of a WITH query or a superbox that is to pass on its input's hidden time.
const KeepTime = "keep_time"

var errKeepTime = sqlerr.New(sqlerr.SyntaxError, "keep_time() is not allowed here").
	WithHint("It takes no arguments and no name, and ends the select list of a WITH query or a superbox that has no plain DISTINCT.")

// queryKeepingTime reads a query that may have keep_time(), and gives the number of its outputs that show.
func (b binder) queryKeepingTime(stmt *pg.SelectStmt, around *scope) (r result, width int) {
	var calls []*pg.ResTarget
	if !b.failed() {
		calls = b.keepTimeCalls(stmt)
	}
	for _, call := range calls {
		b.keptBy[call] = 0
	}
	r = b.query(stmt, around)
	if len(calls) == 0 || b.failed() {
		return r, len(r.outputs)
	}
	kept := b.keptBy[calls[0]]
	for _, call := range calls {
		if b.keptBy[call] != kept {
			b.fail(sqlerr.New(sqlerr.SyntaxError, "each UNION query must keep the same hidden columns").At(call.Location))
		}
	}
	return r, len(r.outputs) - kept
}

// keepTimeCalls finds the keep_time() of a SELECT, or one in each branch of a UNION ALL.
func (b binder) keepTimeCalls(stmt *pg.SelectStmt) []*pg.ResTarget {
	if stmt.Op == pg.SetOperation_SETOP_UNION && stmt.All {
		if right := b.keepTimeCalls(stmt.Rarg); right != nil {
			if left := b.keepTimeCalls(stmt.Larg); left != nil {
				return append(left, right...)
			}
		}
	}
	if len(stmt.TargetList) == 0 || len(stmt.DistinctClause) > 0 && stmt.DistinctClause[0].GetNode() == nil {
		return nil
	}
	last := stmt.TargetList[len(stmt.TargetList)-1].GetResTarget()
	call := last.Val.GetFuncCall()
	if !slices.Equal(stringsOf(call.GetFuncname()), []string{KeepTime}) || len(call.Args) > 0 || last.Name != "" ||
		len(b.routines(call.Funcname, catalog.Function))+len(b.routines(call.Funcname, catalog.Aggregate)) > 0 {
		return nil
	}
	b.checkPlain(KeepTime, call)
	return []*pg.ResTarget{last}
}

// keepTime adds _time to some outputs, and the input's hidden time column unless they have a time.
func (b binder) keepTime(call *pg.ResTarget, outputs []output, from names) []output {
	rows, width := b.block.rows, len(outputs)
	times, time := b.streamTimes(rows), b.defaultTime(rows)
	hasTime := slices.ContainsFunc(outputs, func(o output) bool { return o.Op == expr.Column && slices.Contains(times, o.Index) })
	committed := called(from.fields, catalog.CommitTimeName)
	takesCommitted := len(committed) == 1 && !slices.ContainsFunc(outputs, func(o output) bool { return o.name == catalog.CommitTimeName })
	for _, f := range from.fields {
		isDefault := !hasTime && f.value.Op == expr.Column && f.value.Index == time
		if f.hidden && (isDefault || takesCommitted && f.value == committed[0].value) {
			outputs = append(outputs, output{f.name, operand{b.mention(f, call.Location), call.Location}})
		}
		if f.hidden && isDefault && f.name == catalog.CommitTimeName {
			b.doubtKeptTime(time, outputs[:width])
		}
	}
	b.keptBy[call] = len(outputs) - width
	return outputs
}

// hideFrom hides the fields after the first few.
func hideFrom(fields []field, width int) []field {
	for i := width; i < len(fields); i++ {
		fields[i].hidden = true
	}
	return fields
}
