// Package mode reads from the text of a SELECT whether it is continuous or is answered once, so that it need be
// translated for that mode alone. The rule is in docs/sql.md, under "Which SELECTs end".
//
// The pass binds no expression. In three places the rule asks whether a column is a time column: in an order, in
// a comparison with a constant, and in the condition of an outer join. There the pass goes by the column's name, so
// its answer is a prediction. Translation has the last word, and runs again if the prediction was wrong.
package mode

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/syntax"
)

// IsContinuous reports whether a query that has no closing clause reads a stream, and either has a streaming
// construct or asks nothing about the past. For a query that has an error, the answer means nothing.
func IsContinuous(text resolve.Text, parsed resolve.Parsed) bool {
	s := survey{parsed: parsed}
	return s.query(text.Query.Select, place{text: text}) && (s.streaming || !s.historical)
}

// survey walks a query, with its views and superboxes. Its methods report whether a part reads a stream.
type survey struct {
	parsed     resolve.Parsed
	streaming  bool            // there is a construct that only streams have
	historical bool            // something over a stream asks about the past
	timeNames  map[string]bool // the names that the time columns seen so far go by; nil until there is a stream
	expanded   map[expansion]bool
}

// expansion is a use of a view or a superbox.
type expansion struct {
	id         uint64
	fromStream bool // some argument reads a stream
}

// place is what names mean in a part of a text.
type place struct {
	text    resolve.Text
	ctes    *cte
	lateral bool     // inside a LATERAL subquery
	scalars []string // the scalar parameters of the superbox that the text is, which are constants
}

// cte is a WITH query or a port, in a list that starts with the innermost.
type cte struct {
	name        string
	readsStream bool
	outer       *cte
}

func (s *survey) query(stmt *pg.SelectStmt, at place) (readsStream bool) {
	if stmt == nil {
		return false
	}
	for _, node := range stmt.WithClause.GetCtes() {
		with := node.GetCommonTableExpr()
		at.ctes = &cte{with.Ctename, s.renamed(s.query(with.Ctequery.GetSelectStmt(), at), with.Aliascolnames), at.ctes}
	}
	left, right := s.query(stmt.Larg, at), s.query(stmt.Rarg, at)
	readsStream = left || right
	for _, item := range stmt.FromClause {
		readsStream = s.item(item, at) || readsStream
	}
	s.streaming = s.streaming || at.text.Query.Window(stmt) != nil
	if s.timeNames != nil && s.asksAboutPast(stmt, at, readsStream) {
		s.historical = true
	}
	return readsStream
}

// item surveys an item of FROM.
func (s *survey) item(node *pg.Node, at place) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_RangeVar:
		return s.renamed(s.named(n.RangeVar, at), n.RangeVar.Alias.GetColnames())
	case *pg.Node_RangeTableSample:
		return s.item(n.RangeTableSample.Relation, at)
	case *pg.Node_RangeSubselect:
		at.lateral = at.lateral || n.RangeSubselect.Lateral
		return s.renamed(s.query(n.RangeSubselect.Subquery.GetSelectStmt(), at), n.RangeSubselect.Alias.GetColnames())
	case *pg.Node_RangeFunction:
		return s.renamed(s.function(n.RangeFunction, at), n.RangeFunction.Alias.GetColnames())
	case *pg.Node_JoinExpr:
		return s.renamed(s.join(n.JoinExpr, at), n.JoinExpr.Alias.GetColnames())
	}
	return false
}

// renamed notes new names for the columns of a relation. If it reads a stream, any of them may be a time column's.
func (s *survey) renamed(readsStream bool, names []*pg.Node) bool {
	if readsStream {
		for _, name := range syntax.Words(names) {
			s.timeNames[name] = true
		}
	}
	return readsStream
}

func (s *survey) named(name *pg.RangeVar, at place) bool {
	for with := at.ctes; with != nil && name.Schemaname == ""; with = with.outer {
		if with.name == name.Relname {
			return with.readsStream
		}
	}
	schema := at.text.Qualify(name)
	if schema == catalog.HistorySchema || at.text.SystemView(schema, name.Relname) != nil {
		return false
	}
	stored, err := at.text.Relation(name, schema)
	if err != nil || stored.Kind != catalog.View && !stored.IsStream() {
		return false
	}
	if stored.Kind == catalog.View {
		return s.once(expansion{id: stored.ID}, func() bool {
			query, _ := s.parsed.Query(stored.Query) // translation reports any error
			return s.query(query.Select, place{text: at.text.Stored(stored.Query, query)})
		})
	}
	if s.timeNames == nil {
		s.timeNames = map[string]bool{catalog.CommitTimeName: true}
	}
	for i, column := range stored.Columns {
		if column.IsTime {
			s.timeNames[at.text.ColumnName(stored, i)] = true
		}
	}
	return true
}

func (s *survey) function(function *pg.RangeFunction, at place) bool {
	isWindowTable, superbox := syntax.IsWindowTable(function), at.text.Superbox(function)
	args := syntax.FirstCall(function).GetArgs()
	if s.streaming = s.streaming || isWindowTable; isWindowTable {
		return len(args) > 0 && s.item(syntax.AsFromItem(args[0]), at)
	} else if superbox == nil {
		return false
	}
	use := expansion{id: superbox.ID}
	for _, arg := range args {
		use.fromStream = s.item(syntax.AsFromItem(cmp.Or(arg.GetNamedArgExpr().GetArg(), arg)), at) || use.fromStream
	}
	return s.once(use, func() bool {
		block, err := s.parsed.Block(superbox.Query)
		if err != nil {
			return false
		}
		inside := place{text: at.text.Stored(superbox.Query, block.Query)}
		for _, p := range block.Parameters {
			if p.IsPort {
				inside.ctes = &cte{p.Name, use.fromStream, inside.ctes}
			} else {
				inside.scalars = append(inside.scalars, p.Name)
			}
		}
		return s.query(block.Query.Select, inside)
	})
}

// once surveys a view or a superbox only the first time that it is met, since views can nest exponentially.
func (s *survey) once(use expansion, readsStream func() bool) bool {
	if s.expanded == nil {
		s.expanded = map[expansion]bool{}
	}
	if _, done := s.expanded[use]; !done {
		s.expanded[use] = false // in case a replaced view has come to name itself
		s.expanded[use] = readsStream()
	}
	return s.expanded[use]
}

func (s *survey) join(join *pg.JoinExpr, at place) bool {
	left, right := s.item(join.Larg, at), s.item(join.Rarg, at)
	if special := at.text.Query.Join(join); special != nil && special.Kind != sqlfront.LookupJoin {
		s.streaming = true
	}
	if !left && !right {
		return false
	}
	// An outer join that keeps a table's unmatched rows, or that joins streams with no time bound, has to see all the past.
	keepsLeft := join.Jointype == pg.JoinType_JOIN_LEFT || join.Jointype == pg.JoinType_JOIN_FULL
	keepsRight := join.Jointype == pg.JoinType_JOIN_RIGHT || join.Jointype == pg.JoinType_JOIN_FULL
	isUnbounded := left && right && (keepsLeft || keepsRight) && !s.boundsTime(join)
	if s.readsStreamInSubquery(join.Quals, at) || keepsLeft && !left || keepsRight && !right || isUnbounded {
		s.historical = true
	}
	return true
}
