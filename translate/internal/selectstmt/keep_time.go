package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// QueryKeepingTime implements fromclause.Queries.
func (t *Translator) QueryKeepingTime(stmt *pg.SelectStmt, at fromclause.Context) (r rel.Result, width int) {
	var calls []*pg.ResTarget
	if !t.report.Failed() {
		calls = t.keepTimeCalls(stmt, at.Text)
	}
	for _, call := range calls {
		t.keptTimes[call] = 0
	}
	if r = t.Query(stmt, at); len(calls) == 0 || t.report.Failed() {
		return r, len(r.Outputs)
	}
	kept := t.keptTimes[calls[0]]
	for _, call := range calls {
		if t.keptTimes[call] != kept {
			t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "each UNION query must keep the same hidden columns").At(call.Location))
		}
	}
	return r, len(r.Outputs) - kept
}

// keepTimeCalls finds the keep_time() of a SELECT, or one in each branch of a UNION ALL.
func (t *Translator) keepTimeCalls(stmt *pg.SelectStmt, text resolve.Text) []*pg.ResTarget {
	if stmt.Op == pg.SetOperation_SETOP_UNION && stmt.All {
		if right := t.keepTimeCalls(stmt.Rarg, text); right != nil {
			if left := t.keepTimeCalls(stmt.Larg, text); left != nil {
				return append(left, right...)
			}
		}
	}
	if len(stmt.TargetList) == 0 || len(stmt.DistinctClause) > 0 && stmt.DistinctClause[0].GetNode() == nil {
		return nil
	}
	last := stmt.TargetList[len(stmt.TargetList)-1].GetResTarget()
	call := last.Val.GetFuncCall()
	if !slices.Equal(syntax.Words(call.GetFuncname()), []string{bind.KeepTime}) || len(call.Args) > 0 || last.Name != "" ||
		len(text.Routines(call.Funcname, catalog.Function))+len(text.Routines(call.Funcname, catalog.Aggregate)) > 0 {
		return nil
	}
	t.report.Check(syntax.CheckPlainCall(bind.KeepTime, call), call.Location)
	return []*pg.ResTarget{last}
}

// selectList reads a select list over some rows. If it ends in keep_time(), that stands for _time, and for the
// input's hidden default time column unless another output is a time column.
func (t *Translator) selectList(b bind.Binder, targets []*pg.Node, rows rel.Relation, from scope.Names) []scalar.Output {
	var call *pg.ResTarget
	if len(targets) > 0 {
		call = targets[len(targets)-1].GetResTarget()
	}
	if _, keepsTime := t.keptTimes[call]; !keepsTime {
		return b.SelectList(targets, from)
	}
	outputs := b.SelectList(targets[:len(targets)-1], from)
	width, times, time := len(outputs), t.plan.Exact.StreamTimes(rows), t.plan.Exact.DefaultTime(rows)
	hasTime := slices.ContainsFunc(outputs, func(o scalar.Output) bool { return o.Op == expr.Column && slices.Contains(times, o.Index) })
	committed := from.Fields.Named(catalog.CommitTimeName)
	lacksCommitted := len(committed) == 1 && !slices.ContainsFunc(outputs, func(o scalar.Output) bool { return o.Name == catalog.CommitTimeName })
	for _, f := range lists.Filter(from.Fields, func(f scope.Field) bool { return f.Hidden }) {
		isDefault := !hasTime && f.Value.Op == expr.Column && f.Value.Index == time
		if isDefault || lacksCommitted && f.Value == committed[0].Value {
			outputs = append(outputs, b.Read(f, call.Location))
		}
		if isDefault && f.Name == catalog.CommitTimeName && !t.typer.Env().Format1 {
			t.plan.Columns.FlagKeptTime(time, outputs[:width])
		}
	}
	t.keptTimes[call] = len(outputs) - width
	syntax.CheckWidth(len(outputs), t.report)
	return outputs
}
