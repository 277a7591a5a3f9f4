package drawing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// overWindow is the name of the window that an over's keys, order and frame make.
const overWindow = "w"

// selectWriter writes the SELECT for one output port of a box.
type selectWriter struct {
	*sqlText
	*Modifier
	port      int
	inputs    []operand
	keepsTime bool
}

// operand is an input as a FROM clause reads it.
type operand struct {
	sql     string // the name of a relation or of a WITH query
	label   string // what the box knows it by, if it has no alias
	origin  *node  // the input box that names it, if any
	columns []translate.Column
}

func (s selectWriter) body() {
	switch kind := s.node.Kind; kind {
	case Union, Intersect, Except:
		s.setOperation()
	case SQL:
		s.anySelect()
	case Superbox:
		s.superbox()
	case Join, Resample:
		s.join()
	case Distinct:
		s.distinct()
	case Aggregate, Tumble, Slide, Session, XSection, Grid:
		s.aggregate()
	default:
		s.write("SELECT")
		s.selectList(s.Keep || len(s.Columns) == 0, s.Columns)
		s.from()
		s.rowClauses()
	}
}

// rowClauses writes what follows FROM for a box that passes rows on one by one.
func (s selectWriter) rowClauses() {
	switch s.node.Kind {
	case Filter, Expire:
		if s.line("WHERE "); s.port > 0 {
			s.write("NOT (")
			defer s.write(")")
		}
		s.expression("predicate", s.Predicate)
	case Drop:
		s.write(" TABLESAMPLE BERNOULLI (")
		s.expression("percent", s.Percent)
		if s.write(")"); !isBlank(s.Seed) {
			s.write(" REPEATABLE (")
			s.expression("seed", s.Seed)
			s.write(")")
		}
	case Over:
		s.over()
	case WSort:
		if len(s.Order) == 0 || !isBlank(s.Slack) {
			s.window(sqlfront.WSort)
		}
		s.orderBy()
	case TopN:
		s.orderBy()
		s.limit()
	default:
	}
}

// maxLine is about how long a select list may be on one line.
const maxLine = 64

func (s selectWriter) selectList(star bool, columns []Column) {
	length, items := 0, 0
	for _, column := range columns {
		length += len(column.Expression) + len(column.Name) + len(", ")
	}
	next := func() {
		if items++; items > 1 {
			s.write(",")
		}
		if length > maxLine {
			s.line("  ")
		} else {
			s.write(" ")
		}
	}
	if star {
		next()
		s.write("*")
	}
	for i, column := range columns {
		next()
		s.fragment(sqlfront.TargetForm, item("columns", i)+".expression", column.Expression)
		if column.Name != "" {
			s.write(" AS ")
			s.name(item("columns", i)+".name", column.Name)
		}
	}
	if s.keepsTime {
		next()
		s.write(translate.KeepTime, "()")
	}
}

// alias is the name by which the box's fields know an input.
func (s selectWriter) alias(input int) string {
	otherwise := s.inputs[input].label
	if len(s.inputs) > 1 {
		otherwise = string(rune('a' + input))
	}
	return cmp.Or(at(s.Aliases, input), otherwise)
}

func (s selectWriter) operandName(input int) {
	if in := s.inputs[input]; in.origin != nil {
		s.within(in.origin, "name", func() { s.write(in.sql) })
	} else {
		s.write(in.sql)
	}
}

// fromItem writes an input, with an alias if that is of any use.
func (s selectWriter) fromItem(input int) {
	s.operandName(input)
	alias := s.alias(input)
	if quote(alias) != s.inputs[input].sql && (len(s.inputs) > 1 || at(s.Aliases, input) != "" || s.node.mentions.qualifiers[alias]) {
		s.write(" AS ")
		s.name(item("aliases", input), alias)
	}
}

func (s selectWriter) from() {
	s.line("FROM ")
	s.fromItem(0)
}

func (s selectWriter) aggregate() {
	columns := s.Columns
	kind, isWindow := windowKinds[s.node.Kind]
	if len(columns) == 0 {
		defaults := s.Keys
		if isWindow {
			defaults = append(slices.Clip(defaults), "window_start", "window_end")
		}
		columns = columnsOf(append(slices.Clip(defaults), "count(*)"))
	}
	written := len(s.problems)
	s.write("SELECT")
	if s.selectList(false, columns); len(s.Columns) == 0 {
		s.problems = s.problems[:written] // errors in the default columns repeat those of the keys
	}
	if s.from(); len(s.Keys) > 0 {
		s.line("GROUP BY ")
		s.fragmentList(sqlfront.GroupingForm, "keys", s.Keys)
	}
	if !isBlank(s.Having) {
		s.line("HAVING ")
		s.expression("having", s.Having)
	}
	if isWindow {
		s.window(kind)
	}
}

func columnsOf(expressions []string) []Column {
	return mapped(expressions, func(expression string) Column { return Column{Expression: expression} })
}

var inRows = regexp.MustCompile(`(?is)^(.*[\s)])rows\s*$`)

func (s selectWriter) window(kind sqlfront.WindowKind) {
	s.line("WINDOW ", string(kind), " (")
	options := slices.DeleteFunc(s.windowOptions(), func(o windowOption) bool { return isBlank(*o.value) })
	for i, option := range options {
		s.separate(i)
		s.within(s.node, option.field, func() {
			s.write(option.word, " ")
			if count := inRows.FindStringSubmatch(*option.value); count != nil && option.word != "UNTIL" {
				s.expression(option.field, count[1])
				s.write(" ROWS")
			} else {
				s.argument(option.field, *option.value)
			}
		})
	}
	if s.Early {
		s.separate(len(options))
		s.within(s.node, "early", func() { s.write("EARLY") })
	}
	s.write(")")
}

func (s selectWriter) over() {
	if len(s.Keys)+len(s.Order) == 0 && isBlank(s.Frame) && !s.node.mentions.bare[overWindow] {
		return
	}
	s.line("WINDOW ", overWindow, " AS (")
	gap := ""
	if len(s.Keys) > 0 {
		s.write("PARTITION BY ")
		s.fragmentList(sqlfront.ExpressionForm, "keys", s.Keys)
		gap = " "
	}
	if len(s.Order) > 0 {
		s.write(gap, "ORDER BY ")
		s.fragmentList(sqlfront.OrderingForm, "order", s.Order)
		gap = " "
	}
	if !isBlank(s.Frame) {
		s.write(gap)
		s.fragment(sqlfront.FrameForm, "frame", s.Frame)
	}
	s.write(")")
}

func (s selectWriter) orderBy() {
	if len(s.Order) > 0 {
		s.line("ORDER BY ")
		s.fragmentList(sqlfront.OrderingForm, "order", s.Order)
	}
}

func (s selectWriter) limit() {
	if !s.WithTies && !isBlank(s.Limit) {
		s.line("LIMIT ")
		s.expression("limit", s.Limit)
	}
	if !isBlank(s.Skip) {
		s.line("OFFSET ")
		s.expression("skip", s.Skip)
	}
	if s.WithTies {
		s.line("FETCH FIRST (")
		s.expression("limit", s.Limit)
		s.write(") ROWS WITH TIES")
	}
}

func (s selectWriter) distinct() {
	if s.write("SELECT DISTINCT"); len(s.Keys) > 0 {
		s.write(" ON (")
		s.fragmentList(sqlfront.ExpressionForm, "keys", s.Keys)
		s.write(")")
	}
	s.selectList(true, nil)
	if s.from(); len(s.Order) == 0 || s.parse(sqlfront.OrderingForm, item("order", 0), s.Order[0], 0) == nil {
		return
	}
	s.line("ORDER BY ")
	// DISTINCT ON needs an order that begins with its keys, which nobody who draws one would think to repeat.
	first := at(sqlfront.OutlineOf("SELECT ORDER BY "+s.Order[0]).OrderBy, 0).Expression
	if len(s.Keys) > 0 && !slices.ContainsFunc(s.Keys, func(key string) bool { return sameText(key, first) }) {
		s.fragmentList(sqlfront.ExpressionForm, "keys", s.Keys)
		s.write(", ")
	}
	s.fragmentList(sqlfront.OrderingForm, "order", s.Order)
}

func (s selectWriter) setOperation() {
	operator := strings.ToUpper(string(s.node.Kind))
	if s.All || s.node.Kind == Union {
		operator += " ALL"
	}
	for i := range s.inputs {
		if i > 0 {
			s.line(operator)
			s.line()
		}
		s.write("SELECT")
		s.selectList(true, nil)
		s.write(" FROM ")
		s.operandName(i)
	}
}
