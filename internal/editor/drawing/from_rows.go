package drawing

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// fromRows is the rows of a FROM clause, or of a part of one, with the names by which the SELECT knows their columns.
// After a join, a.ts and b.ts are columns of one arc, so expressions that name them have to be rewritten.
type fromRows struct {
	source
	alias   string // by which a box may know the rows
	columns []fromColumn
	// needsRewrite says that some columns no longer have the names that the SELECT uses.
	needsRewrite bool
	// A join is pending, and has no source yet, until it is known which of its columns are needed.
	join  *Box
	sides []source
}

// fromColumn is a column of a FROM clause, as the SELECT knows it.
type fromColumn struct {
	item, name string
	sql        string // how a box that reads the rows names it
	inStar     bool
	hidden     bool
	isTime     bool // a box may use it as its time column without naming it
}

// leaf returns the fromRows of one item of FROM.
func leaf(rows source, name string) fromRows {
	r := fromRows{source: rows, alias: name}
	for i, c := range rows.Columns {
		if hidden := i >= rows.Width; c.Name != "" {
			r.columns = append(r.columns, fromColumn{name, c.Name, quote(c.Name), !hidden, hidden, c.IsTime && (!hidden || i == rows.Time)})
		}
	}
	return r
}

// at returns the same columns at a source further downstream.
func (r fromRows) at(rows source) fromRows {
	r.source = rows
	return r
}

// aliasFor gives the rows' alias to a box that reads them, if its expressions use that alias.
func (r fromRows) aliasFor(box *Box) {
	if mentionsIn(box.Modifier.expressions()...).qualifiers[r.alias] {
		box.Modifier.Aliases = []string{r.alias}
	}
}

// columnRef is a place where an expression names a column of its own SELECT, or may.
type columnRef struct {
	item, name string
	location   int
	words      int
	inSubquery bool
}

// columnRefs lists the column references in an expression, in order.
func columnRefs(expression string) (refs []columnRef) {
	const prefix = "SELECT GROUP BY "
	query, err := sqlfront.ParseQuery(prefix + expression)
	if err != nil {
		return nil
	}
	var walk func(node proto.Message, shadowed nameSet)
	walk = func(node proto.Message, shadowed nameSet) {
		switch node := node.(type) {
		case *pg.SelectStmt:
			shadowed = union(shadowed, itemNames(node.FromClause))
		case *pg.ColumnRef:
			path := words(node.Fields)
			if ref := (columnRef{at(path, len(path)-2), last(path), int(node.Location) - len(prefix), len(path), shadowed != nil}); !shadowed[ref.item] {
				refs = append(refs, ref)
			}
		}
		eachChild(node, func(child proto.Message) { walk(child, shadowed) })
	}
	for _, key := range query.Select.GroupClause {
		walk(key, nil)
	}
	slices.SortFunc(refs, func(a, b columnRef) int { return a.location - b.location })
	return refs
}

func union(a, b nameSet) nameSet {
	maps.Copy(b, a)
	return b
}

// itemNames lists what the items of a FROM clause are called.
func itemNames(from []*pg.Node) nameSet {
	names := nameSet{}
	var add func(node *pg.Node)
	add = func(node *pg.Node) {
		name, alias := "", (*pg.Alias)(nil)
		switch item := node.GetNode().(type) {
		case *pg.Node_RangeVar:
			name, alias = item.RangeVar.Relname, item.RangeVar.Alias
		case *pg.Node_RangeSubselect:
			alias = item.RangeSubselect.Alias
		case *pg.Node_RangeFunction:
			name, alias = last(words(item.RangeFunction.Functions[0].GetList().Items[0].GetFuncCall().GetFuncname())), item.RangeFunction.Alias
		case *pg.Node_RangeTableSample:
			add(item.RangeTableSample.Relation)
		case *pg.Node_JoinExpr:
			if alias = item.JoinExpr.Alias; alias == nil {
				add(item.JoinExpr.Larg)
				add(item.JoinExpr.Rarg)
			}
		}
		if alias != nil {
			name = alias.Aliasname
		}
		names[name] = name != ""
	}
	for _, node := range from {
		add(node)
	}
	return names
}

// requalify rewrites the qualified names in an expression. A bare name needs no change, since the column that it means
// keeps its name.
func (r fromRows) requalify(expression string) string {
	if !r.needsRewrite || !strings.Contains(expression, ".") {
		return expression
	}
	tokens := sqlfront.Tokens(expression)
	for _, ref := range slices.Backward(columnRefs(expression)) {
		i := slices.IndexFunc(r.columns, func(c fromColumn) bool { return ref.item != "" && c.item == ref.item && c.name == ref.name })
		if i < 0 {
			continue
		}
		sql := r.columns[i].sql
		if r.join == nil && (ref.inSubquery || sql == "window_start" || sql == "window_end") { // a bare name could be shadowed
			sql = quote(r.alias) + "." + sql
		}
		first := slices.IndexFunc(tokens, func(t sqlfront.Token) bool { return t.Start == ref.location })
		expression = expression[:ref.location] + sql + expression[tokens[first+2*ref.words-2].End:]
	}
	return expression
}

// starOf reports whether a target is * or item.*, and gives the item.
func starOf(target string) (item string, isStar bool) {
	tokens := sqlfront.Tokens(target)
	if len(tokens) == 3 && tokens[1].Key == "." && tokens[2].Key == "*" {
		return tokens[0].Name, true
	}
	return "", target == "*"
}

func (c fromColumn) isIn(star string) bool {
	return star == "" && c.inStar || star != "" && star == c.item && !c.hidden
}

// column is the item of a select list that gives it under some name.
func (c fromColumn) column(name string) Column {
	if last(sqlfront.Tokens(c.sql)).Name == name {
		name = ""
	}
	return Column{Expression: c.sql, Name: name}
}

// selectList rewrites a select list for these rows, so that its columns keep their names.
func (r fromRows) selectList(targets []sqlfront.Target) (columns []Column) {
	for _, target := range targets {
		star, isStar := starOf(target.Expression)
		if isStar && r.needsRewrite {
			for _, c := range r.columns {
				if c.isIn(star) {
					columns = append(columns, c.column(c.name))
				}
			}
			continue
		}
		column := Column{r.requalify(target.Expression), target.Name}
		if column.Name == "" && column.Expression != target.Expression {
			if was := impliedName(target.Expression); was != impliedName(column.Expression) {
				column.Name = was
			}
		}
		columns = append(columns, column)
	}
	return columns
}

func impliedName(expression string) string {
	query, err := sqlfront.ParseQuery("SELECT " + expression)
	if err != nil {
		return ""
	}
	return translate.OutputName(query.Select.TargetList[0].GetResTarget().Val)
}
