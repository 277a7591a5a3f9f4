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

// view is the rows of a FROM clause, or of a part of one, and how the SELECT knows their columns.
// After a join a.ts and b.ts are columns of one arc, so what names them has to be restated.
type view struct {
	source
	alias   string // by which a box may know the rows
	columns []known
	// isRestated says that the SELECT's own names do not all serve as they are.
	isRestated bool
	// A join waits until it is known which columns are wanted of it. It has no source yet.
	join  *Box
	sides []source
}

// known is a column as a SELECT knows it.
type known struct {
	item, name string
	sql        string // how a box that reads the view names it
	inStar     bool
	hidden     bool
	isTime     bool // a box may go by it without naming it
}

// leaf is the view of one item of FROM.
func leaf(rows source, name string) view {
	v := view{source: rows, alias: name}
	for i, c := range rows.Columns {
		if hidden := i >= rows.Width; c.Name != "" {
			v.columns = append(v.columns, known{name, c.Name, quote(c.Name), !hidden, hidden, c.IsTime && (!hidden || i == rows.Time)})
		}
	}
	return v
}

// at is the view of the same columns, further downstream.
func (v view) at(rows source) view {
	v.source = rows
	return v
}

// aliasFor gives a box that reads the view its alias, if it needs that.
func (v view) aliasFor(box *Box) {
	if mentionsIn(box.Modifier.expressions()...).qualifiers[v.alias] {
		box.Modifier.Aliases = []string{v.alias}
	}
}

// columnRef is a place where an expression names a column of its own SELECT, or may.
type columnRef struct {
	item, name string
	location   int
	words      int
	inSubquery bool
}

// columnRefs finds them, in order.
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

// restate rewrites the qualified names in an expression. A bare name keeps its meaning, since the column
// that it means keeps its name.
func (v view) restate(expression string) string {
	if !v.isRestated || !strings.Contains(expression, ".") {
		return expression
	}
	tokens := sqlfront.Tokens(expression)
	for _, ref := range slices.Backward(columnRefs(expression)) {
		i := slices.IndexFunc(v.columns, func(c known) bool { return ref.item != "" && c.item == ref.item && c.name == ref.name })
		if i < 0 {
			continue
		}
		sql := v.columns[i].sql
		if v.join == nil && (ref.inSubquery || sql == "window_start" || sql == "window_end") { // a nearer name could be the same
			sql = quote(v.alias) + "." + sql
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

func (c known) isIn(star string) bool {
	return star == "" && c.inStar || star != "" && star == c.item && !c.hidden
}

// column is the item of a select list that gives it under some name.
func (c known) column(name string) Column {
	if last(sqlfront.Tokens(c.sql)).Name == name {
		name = ""
	}
	return Column{Expression: c.sql, Name: name}
}

// selectList restates one, so that its columns keep their names.
func (v view) selectList(targets []sqlfront.Target) (columns []Column) {
	for _, target := range targets {
		star, isStar := starOf(target.Expression)
		if isStar && v.isRestated {
			for _, c := range v.columns {
				if c.isIn(star) {
					columns = append(columns, c.column(c.name))
				}
			}
			continue
		}
		column := Column{v.restate(target.Expression), target.Name}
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
