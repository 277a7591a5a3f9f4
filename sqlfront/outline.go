package sqlfront

import (
	"cmp"
	"slices"
	"strings"
)

// Outline is the outermost level of a query, with each part as it was written. A syntax tree knows
// where its nodes begin but not where they end, so this is read from the tokens.
type Outline struct {
	With      []WithQuery
	Recursive bool
	Body      string // all that follows WITH

	// A query either has Branches, or is a SELECT, or is Opaque, as VALUES is. A single branch is a query in
	// parentheses.
	Branches []string
	Operator string // union, intersect or except
	All      bool
	Opaque   bool

	Distinct      bool
	DistinctOn    []string
	Targets       []Target
	From          *FromItem // commas are cross joins; nil if absent
	Where, Having string
	GroupBy       []string
	Window        WindowKind
	WindowOptions map[string]string // by the Name of a WindowOption
	NamedWindows  map[string]string // what each has in its parentheses

	OrderBy       []Ordering
	Limit, Offset string
	WithTies      bool
}

// WithQuery is an item of WITH.
type WithQuery struct {
	Name    string
	Columns []string
	Query   string
	Text    string // all of it
}

// Target is an item of a select list.
type Target struct{ Expression, Name string }

// Ordering is a term of ORDER BY.
type Ordering struct {
	Expression string
	Direction  string // ASC, DESC, USING and NULLS as written, or ""
}

// Closing is the closing clauses of a query, each without its first word.
type Closing struct{ Emit, Since, For string }

// CutClosing takes the closing clauses out of a valid query.
func CutClosing(query string) (rest string, closing Closing) {
	p, s := tokenize(query)
	var kept []string
	for i := s.from; i < s.to; {
		clause, ok := p.closingAt(span{i, s.to})
		if !ok {
			i = p.skip(i)
			continue
		}
		*map[string]*string{"emit": &closing.Emit, "since": &closing.Since, "for": &closing.For}[p.key(i)] = p.written(span{i + 1, clause.to})
		kept, i, s.from = append(kept, p.written(span{s.from, i})), clause.to, clause.to
	}
	return strings.TrimSpace(strings.Join(append(kept, p.written(s)), " ")), closing
}

// OutlineOf takes apart a valid query that has no closing clause.
func OutlineOf(query string) *Outline {
	p, s := tokenize(query)
	o, c := &Outline{}, &cursor{p, s}
	if c.accept("with") {
		c.outlineWith(o)
	}
	body := span{c.from, s.to}
	o.Body = p.written(body)
	var operators []int
	for i := p.nextClause(body); i < body.to; i = p.nextClause(span{i + 1, body.to}) {
		if key := p.key(i); key == "union" || key == "intersect" || key == "except" {
			operators = append(operators, i)
		} else if selectEnds[key] {
			p.outlineClauses(o, span{i, s.to})
			body.to = i
			break
		}
	}
	switch inside, isGroup := p.group(body.from); {
	case len(operators) > 0:
		p.outlineBranches(o, body, operators)
	case isGroup:
		o.Branches = []string{p.written(inside)}
	case p.key(body.from) == "table":
		o.Targets = []Target{{Expression: "*"}}
		p.outlineFrom(o, span{body.from + 1, body.to})
	case p.key(body.from) == "select":
		p.outlineClauses(o, body)
	default:
		o.Opaque = true
	}
	return o
}

func (p *parser) written(s span) string {
	if s.empty() {
		return ""
	}
	return p.source(s).Text
}

func (p *parser) writtenItems(s span) (list []string) {
	for _, item := range p.items(s) {
		if !item.empty() {
			list = append(list, p.written(item))
		}
	}
	return list
}

// acceptNames consumes a list of names in parentheses, if one comes next.
func (c *cursor) acceptNames() (names []string) {
	if inside, ok := c.acceptGroup(); ok {
		for _, item := range c.items(inside) {
			names = append(names, c.name(item.from))
		}
	}
	return names
}

func (c *cursor) outlineWith(o *Outline) {
	o.Recursive = c.name(c.from+1) != "" && c.key(c.from+1) != "as" && c.accept("recursive")
	for more := true; more; more = c.accept(",") {
		with, from := WithQuery{Name: c.name(c.from)}, c.from
		c.from++
		with.Columns = c.acceptNames()
		c.from = c.find(c.span, "(")
		inside, _ := c.acceptGroup()
		with.Query, with.Text = c.written(inside), c.written(span{from, c.from})
		o.With = append(o.With, with)
	}
}

// None of these can be a label without AS.
var clauseStarts = wordSet("into from where group having window order limit offset fetch for union intersect except")

// nextClause finds the next word that begins a clause or a branch, or gives the end of the span.
func (p *parser) nextClause(s span) int {
	for i := range p.outer(s) {
		key, before := p.key(i), p.key(i-1)
		switch {
		case !clauseStarts[key], before == "as" && p.key(i-2) != "as":
		case key == "from" && (before == "distinct" && (p.key(i-2) == "is" || p.key(i-2) == "not") || before == "rows" && !p.followsOperand(i-1)):
		case key == "group" && p.key(i+1) != "by", key == "for" && before == "collation":
		default:
			return i
		}
	}
	return s.to
}

// outlineBranches splits at the operator that binds last, or at all of them if they are the same UNION.
func (p *parser) outlineBranches(o *Outline, s span, operators []int) {
	if loose := slices.DeleteFunc(slices.Clone(operators), func(i int) bool { return p.key(i) == "intersect" }); len(loose) > 0 {
		operators = loose
	}
	last := len(operators) - 1
	o.Operator, o.All = p.key(operators[last]), p.key(operators[last]+1) == "all"
	first := last
	for o.Operator == "union" && first > 0 && p.key(operators[first-1]) == "union" && o.All == (p.key(operators[first-1]+1) == "all") {
		first--
	}
	for _, i := range operators[first:] {
		o.Branches = append(o.Branches, p.written(span{s.from, i}))
		if s.from = i + 1; p.key(s.from) == "all" || p.key(s.from) == "distinct" {
			s.from++
		}
	}
	o.Branches = append(o.Branches, p.written(s))
}

func (p *parser) outlineClauses(o *Outline, s span) {
	for !s.empty() {
		c := &cursor{p, span{s.from + 1, p.nextClause(span{s.from + 1, s.to})}}
		switch p.key(s.from) {
		case "select":
			c.outlineTargets(o)
		case "from":
			p.outlineFrom(o, c.span)
		case "where":
			o.Where = p.written(c.span)
		case "group":
			o.Opaque = o.Opaque || c.accept("by", "distinct")
			_ = c.accept("by", "all") || c.accept("by")
			o.GroupBy = p.writtenItems(c.span)
		case "having":
			o.Having = p.written(c.span)
		case "window":
			p.outlineWindows(o, c.span)
		case "order":
			o.OrderBy = p.orderings(span{c.from + 1, c.to})
		case "limit":
			if !c.at("all") {
				o.Limit = p.written(c.span)
			}
		case "offset":
			if last := p.key(c.to - 1); c.to > c.from+1 && (last == "row" || last == "rows") {
				c.to--
			}
			o.Offset = p.written(c.span)
		case "fetch":
			o.Limit, o.WithTies = cmp.Or(p.written(span{c.from + 1, p.find(c.span, "row", "rows")}), "1"), p.key(c.to-1) == "ties"
		default:
			o.Opaque = true
		}
		s.from = c.to
	}
}

func (c *cursor) outlineTargets(o *Outline) {
	if o.Distinct = !c.accept("all") && c.accept("distinct"); c.accept("on") {
		inside, _ := c.acceptGroup()
		o.DistinctOn = c.writtenItems(inside)
	}
	if c.empty() {
		return
	}
	for _, item := range c.items(c.span) {
		target, last := Target{Expression: c.written(item)}, item.to-1
		if c.key(last-1) == "as" && last > item.from {
			target = Target{c.written(span{item.from, last - 1}), c.name(last)}
		} else if c.hasBareLabel(item) {
			target = Target{c.written(span{item.from, last}), c.name(last)}
		}
		o.Targets = append(o.Targets, target)
	}
}

// hasBareLabel reports whether an item ends in an alias without AS. It asks the parser, since the last word may also be
// part of the expression, as in INTERVAL '1' DAY.
func (p *parser) hasBareLabel(item span) bool {
	if last := item.to - 1; last == item.from || p.name(last) == "" || p.key(last-1) == "." {
		return false
	}
	query, err := ParseQuery("SELECT " + p.written(item))
	return err == nil && query.Select.TargetList[0].GetResTarget().Name != ""
}

func (p *parser) orderings(s span) (list []Ordering) {
	for _, item := range p.items(s) {
		end := p.find(item, "asc", "desc", "using")
		if last := p.key(item.to - 1); p.key(item.to-2) == "nulls" && (last == "first" || last == "last") {
			end = min(end, item.to-2)
		}
		list = append(list, Ordering{p.written(span{item.from, end}), p.written(span{end, item.to})})
	}
	return list
}

func (p *parser) outlineWindows(o *Outline, s span) {
	if o.NamedWindows == nil {
		o.NamedWindows, o.WindowOptions = map[string]string{}, map[string]string{}
	}
	for _, item := range p.items(s) {
		if inside, isNamed := p.group(item.from + 2); isNamed && p.key(item.from+1) == "as" {
			o.NamedWindows[p.name(item.from)] = p.written(inside)
			continue
		}
		o.Window = WindowKind(strings.ToUpper(p.key(item.from)))
		inside, _ := p.group(item.from + 1)
		for _, option := range p.items(inside) {
			if c := (cursor{p, option}); c.accept("time", "zone") {
				o.WindowOptions["TIME ZONE"] = p.written(c.span)
			} else if !c.empty() {
				o.WindowOptions[strings.ToUpper(p.key(c.from))] = p.written(span{c.from + 1, c.to})
			}
		}
	}
}

// OverParts takes apart what an OVER has in its parentheses, if that names no other window.
func OverParts(window string) (partition, order []string, frame string) {
	p, s := tokenize(window)
	for i := range p.outer(s) {
		if key := p.key(i); (key == "rows" || key == "range" || key == "groups") && (i == 0 || p.followsOperand(i)) {
			frame, s.to = p.written(span{i, s.to}), i
			break
		}
	}
	by := p.find(s, "order")
	return p.writtenItems(span{s.from + 2, by}), p.writtenItems(span{by + 2, s.to}), frame
}

// Conjuncts splits a condition at its outermost ANDs. One that is an OR stays whole.
func Conjuncts(condition string) (terms []string, isOr bool) {
	p, s := tokenize(condition)
	cases, betweens := 0, 0
	for i := range p.outer(s) {
		switch key := p.key(i); {
		case key == "case":
			cases++
		case key == "end":
			cases--
		case cases > 0:
		case key == "or":
			return []string{condition}, true
		case key == "between":
			betweens++
		case key == "and" && betweens > 0:
			betweens--
		case key == "and":
			terms, s.from = append(terms, p.written(span{s.from, i})), i+1
		}
	}
	if !s.empty() {
		terms = append(terms, p.written(s))
	}
	return terms, false
}
