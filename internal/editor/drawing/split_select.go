package drawing

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// selectSplit splits what one SELECT does after FROM and WHERE.
type selectSplit struct {
	*splitter
	in   *scope
	o    *sqlfront.Outline
	rows fromRows
	kind Kind // of the box that computes the select list
	// returnsSets says that the select list changes the number of rows.
	returnsSets bool
}

func (s *splitter) splitSelect(in *scope, o *sqlfront.Outline, hints []translate.Column) (out source, err error) {
	if sameText(last(o.Targets).Expression, translate.KeepTime+"()") {
		o.Targets = o.Targets[:len(o.Targets)-1] // the query writer adds it again where it is needed
	}
	if o.From == nil || len(o.Targets) == 0 || s.granularity >= wholeJoins && o.From.Left != nil {
		return out, errIndivisible
	}
	inlineWindows(o)
	if err := cmp.Or(castLiterals(o.Targets, hints), s.labelsToWindow(in, o)); err != nil {
		return out, err
	}
	p := &selectSplit{splitter: s, in: in, o: o}
	if p.classify(); s.granularity >= wholeSelects && (!p.isBare() || o.Where != "" || !orderClausesOf(o).isEmpty()) {
		return out, errIndivisible
	}
	if p.rows, err = s.from(in, o); err != nil {
		return out, err
	}
	return p.split()
}

func castLiterals(targets []sqlfront.Target, hints []translate.Column) error {
	for i, target := range targets {
		if hints == nil || !isUntypedLiteral(target.Expression) {
			continue
		}
		if len(targets) != len(hints) {
			return errIndivisible // a * hides which column the literal is
		}
		if typ := hints[i].Type; typ.Kind != types.Text {
			targets[i] = sqlfront.Target{Expression: target.Expression + "::" + typ.String(), Name: cmp.Or(target.Name, hints[i].Name)}
		}
	}
	return nil
}

// classify finds the kind of box that the select list needs.
func (p *selectSplit) classify() {
	var aggregates, overs bool
	for _, text := range laterTexts(p.o) {
		if !slices.ContainsFunc(sqlfront.Tokens(text), func(t sqlfront.Token) bool { return t.Key == "(" }) {
			continue
		}
		eachCall(text, func(name string, call *pg.FuncCall) {
			isUsers := slices.ContainsFunc(p.forecast.Before.Routines(name), func(r *catalog.Relation) bool { return r.Kind == catalog.Aggregate })
			aggregates = aggregates || call.Over == nil && (isUsers || call.AggWithinGroup || aggregate.IsAggregate(name))
			overs, p.returnsSets = overs || call.Over != nil, p.returnsSets || builtin.ReturnsSet(name)
		})
	}
	for kind, word := range windowKinds {
		if word == p.o.Window {
			p.kind = kind
			return
		}
	}
	switch {
	case p.o.GroupBy != nil || p.o.Having != "" || aggregates && p.o.From.Kind != sqlfront.ResampleJoin:
		p.kind = Aggregate
	case overs:
		p.kind = Over
	default:
		p.kind = Map
	}
}

// eachCall visits the calls in an expression that are not in a subquery.
func eachCall(expression string, visit func(name string, call *pg.FuncCall)) {
	var walk func(node proto.Message)
	walk = func(node proto.Message) {
		if call, ok := node.(*pg.FuncCall); ok {
			visit(last(words(call.Funcname)), call)
		}
		if _, isQuery := node.(*pg.SelectStmt); !isQuery {
			eachChild(node, walk)
		}
	}
	if query, err := sqlfront.ParseQuery("SELECT " + expression); err == nil {
		eachChild(query.Select, walk)
	}
}

// isBare reports whether the select list leaves the rows as they are.
func (p *selectSplit) isBare() bool {
	_, isStar := starOf(p.o.Targets[0].Expression)
	return p.kind == Map && isStar && len(p.o.Targets) == 1 && p.o.From.Left == nil
}

func (p *selectSplit) split() (out source, err error) {
	clauses := orderClausesOf(p.o)
	switch {
	case p.isBare():
		return p.addOrdering(p.in, p.rows, p.o, clauses)
	case clauses.isEmpty():
		return p.compute(p.o.Targets)
	}
	// The planner sorts and limits before it computes the select list, so the boxes do the same where they can.
	early, canBeEarly := p.overInputs(clauses)
	if canBeEarly && (p.rows.join == nil || clauses.isLimited || clauses.isWSort) {
		if p.rows, err = p.joinedRows(); err != nil {
			return out, err
		}
		if p.rows.source, err = p.addOrdering(p.in, p.rows, p.o, early); err != nil {
			return out, err
		}
		return p.compute(p.o.Targets)
	}
	if clauses.isWSort {
		return out, errIndivisible // a WSort needs the time column of its input
	}
	return p.computeThenOrder(clauses)
}

func (p *selectSplit) joinedRows() (fromRows, error) {
	return p.addPendingJoin(p.in, p.rows, laterTexts(p.o), mentionsIn(p.o.Body).anywhere)
}

// overInputs rewrites the clauses in terms of the rows before the select list, and reports whether that is possible.
func (p *selectSplit) overInputs(clauses orderClauses) (orderClauses, bool) {
	ok := p.kind == Map && !p.returnsSets && p.o.From.Kind != sqlfront.ResampleJoin && (!p.o.Distinct || p.o.DistinctOn != nil)
	// A subquery is a join, which would not keep the order.
	ok = ok && (clauses.order == nil && !clauses.isWSort || !mentionsIn(mapped(p.o.Targets, func(t sqlfront.Target) string { return t.Expression })...).hasQuery())
	hasStar := slices.ContainsFunc(p.o.Targets, isStarTarget)
	return clauses.mapTerms(func(term string) string {
		number, err := strconv.Atoi(term)
		if err != nil {
			name := loneName(term)
			number = 1 + slices.IndexFunc(p.o.Targets, func(t sqlfront.Target) bool {
				return name != "" && !isStarTarget(t) && (t.Name == name || t.Name == "" && impliedName(t.Expression) == name)
			})
		}
		if number == 0 {
			// A term that repeats an output is that output, even if it is random().
			ok = ok && (isColumn(term) || !slices.ContainsFunc(p.o.Targets, func(t sqlfront.Target) bool { return sameText(t.Expression, term) })) &&
				(!hasStar || p.o.From.Left == nil || loneName(term) == "")
			return term
		}
		term = at(p.o.Targets, number-1).Expression
		ok = ok && isColumn(term) && (err != nil || !hasStar)
		return term
	}), ok
}

func isStarTarget(t sqlfront.Target) bool { return last(sqlfront.Tokens(t.Expression)).Key == "*" }

func isColumn(text string) bool {
	tokens := sqlfront.Tokens(text)
	return loneName(text) != "" || len(tokens) == 3 && tokens[1].Key == "." && tokens[2].Name != ""
}

// computeThenOrder computes the select list and then orders the rows. Each sort term that is not an output gets an
// extra column, which a last Map drops.
func (p *selectSplit) computeThenOrder(clauses orderClauses) (out source, err error) {
	before, rows := len(p.sheet.nodes), p.rows
	if out, err = p.compute(p.o.Targets); err != nil {
		return out, err
	}
	names, targets, taken := namesOf(out), slices.Clip(p.o.Targets), mentionsIn(p.o.Body).anywhere
	for _, name := range names {
		taken[name] = true
	}
	clauses = clauses.mapTerms(func(term string) string {
		if i := p.outputMeant(term, names); i >= 0 && slices.Index(names, names[i]) == i && !slices.Contains(names[i+1:], names[i]) {
			return sqlfront.QuoteColumn(names[i])
		} else if i >= 0 {
			return strconv.Itoa(i + 1)
		}
		i := slices.IndexFunc(targets[len(p.o.Targets):], func(t sqlfront.Target) bool { return sameText(t.Expression, term) })
		if i < 0 {
			i, targets = len(targets)-len(p.o.Targets), append(targets, sqlfront.Target{Expression: term, Name: taken.fresh("sort_key")})
		}
		return targets[len(p.o.Targets)+i].Name
	})
	if len(targets) == len(p.o.Targets) {
		return p.addOrdering(p.in, leaf(out, ""), p.o, clauses)
	}
	if p.o.Distinct && p.o.DistinctOn == nil {
		return out, errIndivisible
	}
	p.rollBack(before)
	p.rows = rows
	if out, err = p.compute(targets); err == nil {
		out, err = p.addOrdering(p.in, leaf(out, ""), p.o, clauses)
	}
	if err != nil {
		return out, err
	}
	return p.add(p.in, Box{Kind: Map, Modifier: Modifier{Columns: columnsOf(mapped(names, sqlfront.QuoteColumn))}}, out)
}

// outputMeant finds the output that a term of ORDER BY or DISTINCT ON means, or gives -1.
func (p *selectSplit) outputMeant(term string, names []string) int {
	if number, err := strconv.Atoi(unbracketed(term)); err == nil && number >= 1 && number <= len(names) {
		return number - 1
	}
	if i := slices.Index(names, loneName(unbracketed(term))); i >= 0 || slices.ContainsFunc(p.o.Targets, isStarTarget) {
		return i
	}
	return slices.IndexFunc(p.o.Targets, func(t sqlfront.Target) bool { return sameText(t.Expression, term) })
}

// compute adds the box that has the select list.
func (p *selectSplit) compute(targets []sqlfront.Target) (out source, err error) {
	if join := p.rows.join; join != nil && (p.kind == Map || join.Kind == Resample && p.kind == Over) {
		box := *join
		box.Modifier.Columns = p.rows.selectList(targets)
		return p.addJoin(p.in, box, p.rows.sides)
	}
	if p.rows, err = p.joinedRows(); err != nil {
		return out, err
	}
	box := Box{Kind: p.kind, Modifier: Modifier{Columns: p.rows.selectList(targets)}}
	m := &box.Modifier
	if p.kind == Map || p.kind == Over {
		if m.Keep = len(m.Columns) > 1 && m.Columns[0].Expression == "*"; m.Keep {
			m.Columns = m.Columns[1:]
		}
		liftWindow(m)
	} else {
		m.Keys, m.Having = mapped(p.o.GroupBy, p.rows.requalify), p.rows.requalify(p.o.Having)
		for _, option := range m.windowOptions() {
			*option.value = p.rows.requalify(p.o.WindowOptions[option.word])
		}
		_, m.Early = p.o.WindowOptions["EARLY"]
	}
	p.rows.aliasFor(&box)
	return p.add(p.in, box, p.rows.source)
}
