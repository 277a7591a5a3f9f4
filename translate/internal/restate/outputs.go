package restate

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
	"aurora-sql/translate/internal/syntax"
)

// RenameOutputs gives a query other names for its outputs: by aliases in its select list if it is plain that those change
// nothing else, and otherwise by a query around it, in which it is called alias.
func RenameOutputs(sql, alias string, has, wanted []string) string {
	query, err := sqlfront.ParseQuery(sql)
	if err != nil || slices.Equal(has, wanted) {
		return sql
	}
	first := query.Select
	namesOutputs := false
	for ; ; first = first.Larg {
		namesOutputs = namesOutputs || len(first.SortClause)+len(first.GroupClause)+len(first.DistinctClause) > 0
		if first.Larg == nil {
			break
		}
	}
	text := edit.New(sql)
	isPlain := len(first.TargetList) == len(has) && !slices.ContainsFunc(first.TargetList, endsInStar)
	for i := 0; isPlain && i < len(has); i++ {
		if has[i] != wanted[i] {
			r := targetRange(text, first.TargetList[i].GetResTarget())
			isPlain = !namesOutputs || !usesOutside(text, r, has[i]) && !usesOutside(text, r, wanted[i])
			setOutputName(text, r, first.TargetList[i].GetResTarget(), wanted[i])
		}
	}
	if isPlain {
		return text.String()
	}
	end := len(sql)
	if query.Since != nil {
		end = int(query.Since.Location)
	}
	body := sql[:text.Tokens[len(lists.Filter(text.Tokens, func(t sqlfront.Token) bool { return t.Start < end }))-1].End]
	return strings.TrimSpace("SELECT * FROM (" + body + ") AS " + sqlfront.QuoteIdentifier(alias) +
		"(" + strings.Join(lists.Map(wanted, sqlfront.QuoteIdentifier), ", ") + ") " + sql[end:])
}

func endsInStar(target *pg.Node) bool {
	value := target.GetResTarget().Val
	return syntax.IsStar(value.GetColumnRef()) || slices.ContainsFunc(value.GetAIndirection().GetIndirection(), func(step *pg.Node) bool { return step.GetAStar() != nil })
}

// usesOutside reports whether a bare name appears outside some tokens, where it might mean an output.
func usesOutside(text *edit.Text, r edit.Range, name string) bool {
	for i, token := range text.Tokens {
		if token.Name == name && (i < r.From || i >= r.To) && text.Key(i-1) != "." {
			return true
		}
	}
	return false
}

func setOutputName(text *edit.Text, r edit.Range, target *pg.ResTarget, name string) {
	switch {
	case target.Name == "":
		text.Append(r.To-1, " AS "+sqlfront.QuoteIdentifier(name))
	case text.Key(r.To-2) == "as":
		text.Replace(r.To-1, r.To-1, sqlfront.QuoteIdentifier(name))
	default:
		text.Replace(r.To-1, r.To-1, "AS "+sqlfront.QuoteIdentifier(name))
	}
}

// targetEnds are the keywords that can follow an item of a select list.
var targetEnds = []string{
	",", ")", ";", "from", "into", "where", "group", "having", "window", "order", "limit", "offset", "fetch", "for", "union", "intersect", "except",
}

// targetRange finds the tokens of an item of a select list.
func targetRange(text *edit.Text, target *pg.ResTarget) edit.Range {
	r := edit.Range{From: text.TokenAt(target.Location)}
	for r.To = text.Tokens[r.From].Next; r.To < len(text.Tokens); r.To = text.Tokens[r.To].Next {
		if slices.Contains(targetEnds, text.Key(r.To)) && !slices.Contains([]string{"distinct", "within", "as"}, text.Key(r.To-1)) {
			break
		}
	}
	return r
}
