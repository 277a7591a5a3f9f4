package drawing

import (
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// queryWriter writes the query for one source: all the boxes upstream of it, as far as relations and inlets.
type queryWriter struct {
	*sqlText
	end    source
	steps  []source // each after those that it reads
	names  map[outputPort]string
	taken  nameSet
	starts []*node // the inputs that have a SINCE
	// wantsTime says that some box uses the time column implicitly, and mentionsCommitTime that some box names _time.
	wantsTime, mentionsCommitTime bool
}

type outputPort struct {
	node *node
	port int
}

func (s source) key() outputPort { return outputPort{s.node, s.port} }

func newQueryWriter(t *sqlText, end source) *queryWriter {
	q := &queryWriter{sqlText: t, end: end, names: map[outputPort]string{}, taken: nameSet{}, wantsTime: t.node.Kind == Outlet}
	for _, inlet := range end.node.sheet.inlets {
		q.names[outputPort{node: inlet}], q.taken[inlet.label(0)] = inlet.label(0), true
	}
	q.gather(end)
	for _, step := range q.steps {
		q.names[step.key()] = q.taken.fresh(step.node.label(step.port))
	}
	return q
}

// gather lists the steps upstream of s, and reserves the names that a WITH query must not shadow or be shadowed by.
func (q *queryWriter) gather(s source) {
	if _, seen := q.names[s.key()]; seen {
		return
	}
	n := s.node
	if q.names[s.key()] = ""; s.relation() != "" {
		if q.taken[n.Name] = q.taken[n.Name] || n.Modifier.Schema == ""; n.Kind == Input && !isBlank(n.Modifier.Since) {
			q.starts = append(q.starts, n)
		}
		return
	}
	for _, input := range n.sources {
		q.gather(input)
	}
	for _, ref := range n.inText.list {
		q.taken[ref.name] = q.taken[ref.name] || !ref.qualified && !ref.isCall && !n.isInputName(ref.name)
	}
	for name := range n.inText.defined {
		mayHideInput := slices.ContainsFunc(n.sources, func(input source) bool { return strings.HasPrefix(name, input.node.label(input.port)) })
		q.taken[name] = q.taken[name] || mayHideInput
	}
	q.steps = append(q.steps, s)
	q.wantsTime, q.mentionsCommitTime = q.wantsTime || n.usesTime(), q.mentionsCommitTime || n.mentions.anywhere[commitTime]
}

// usesTime reports whether a box may use a time column that it does not name.
func (n *node) usesTime() bool {
	_, isWindow := windowKinds[n.Kind]
	return isWindow || n.Kind == WSort || n.Kind == SQL || n.Kind == Superbox || n.Modifier.AsOf || !isBlank(n.Modifier.Within) ||
		n.mentions.bare["first"] || n.mentions.bare["last"]
}

func (q *queryWriter) operand(s source) operand { return s.operand(q.names[s.key()]) }

func (q *queryWriter) keepsTime(s source) bool {
	return s.hasHidden() && q.mentionsCommitTime || s.hidesTime() && q.wantsTime
}

// writeSteps gives each box a WITH query, and then selects from the last.
func (q *queryWriter) writeSteps() {
	defined := 0
	define := func(n *node, name string, body func()) {
		if defined++; defined == 1 {
			q.write("WITH")
		} else {
			q.write(",")
		}
		q.within(n, "", func() {
			q.write("\n  ", quote(name), " AS (")
			q.indent = "    "
			q.line()
			body()
			q.indent = ""
			q.write("\n  )")
		})
	}
	predicateSteps := map[*node]string{}
	for _, step := range q.steps {
		n := step.node
		s := selectWriter{q.sqlText, &n.Modifier, step.port, mapped(n.sources, q.operand), n.canKeepTime() && q.keepsTime(step)}
		if _, bothPorts := q.names[outputPort{n, 1 - step.port}]; n.Kind != Filter || !step.Volatile || !bothPorts {
			define(n, q.names[step.key()], s.body)
			continue
		}
		if predicateSteps[n] == "" {
			predicateSteps[n] = q.taken.fresh(suffixed(n.label(0), "test"))
			define(n, predicateSteps[n], s.predicateStep)
		}
		define(n, q.names[step.key()], func() { s.filterByPredicateStep(predicateSteps[n]) })
	}
	if defined > 0 {
		q.line()
	}
	if q.write("SELECT *"); q.node.Kind == Outlet && q.end.hidesTime() {
		q.write(", ", translate.KeepTime, "()")
	}
	q.write(" FROM ")
	selectWriter{sqlText: q.sqlText, inputs: []operand{q.operand(q.end)}}.operandName(0)
}

// predicateStep writes a step that evaluates a volatile predicate, such as random() < 0.5, once for both ports of its
// filter.
func (s selectWriter) predicateStep() {
	s.write("SELECT")
	s.selectList(true, []Column{{Expression: s.Predicate, Name: s.predicateColumn()}})
	s.from()
}

func (s selectWriter) filterByPredicateStep(test string) {
	s.write("SELECT")
	s.selectList(false, mapped(s.inputs[0].columns, func(c translate.Column) Column { return Column{Expression: sqlfront.QuoteColumn(c.Name)} }))
	s.line("FROM ", quote(test))
	s.line("WHERE ", strings.Repeat("NOT ", s.port), quote(s.predicateColumn()))
}

func (s selectWriter) predicateColumn() string {
	taken := nameSet{}
	for _, c := range s.inputs[0].columns {
		taken[c.Name] = true
	}
	return taken.fresh("passes")
}

var sinceForms = regexp.MustCompile(`(?is)^\s*(?:(beginning|now)\s*|(position\s+).*|(.*)\sago\s*)$`)

// closingClauses writes an output's EMIT, SINCE and FOR. The output's own SINCE overrides those of the inputs.
func (q *queryWriter) closingClauses(output *node) {
	m := &output.Modifier
	switch m.Emit {
	case "":
	case "changes":
		q.within(output, "emit", func() { q.line("EMIT CHANGES") })
	case "progress":
		q.within(output, "emit", func() { q.line("EMIT CHANGES WITH PROGRESS") })
	default:
		q.fail("emit", sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized way to emit "%s"`, m.Emit).WithHint("It is changes or progress."))
	}
	if output.Kind == Output && !isBlank(m.Since) {
		q.starts = []*node{output}
	}
	for i, n := range q.starts {
		if i == 0 {
			q.within(n, "since", q.since)
		} else if !sameText(n.Modifier.Since, q.starts[0].Modifier.Since) {
			q.problems = append(q.problems, n.problem("since", sqlerr.New(sqlerr.InvalidObjectDefinition, "the inputs of one query start at different times").
				WithDetail(`Input "%s" starts SINCE %s.`, q.starts[0].Name, q.starts[0].Modifier.Since).WithHint("Give them the same start, or name an arc after one.")))
		}
	}
	if !isBlank(m.For) {
		q.within(output, "for", func() {
			q.line("FOR ")
			q.setting("for", m.For)
		})
	}
}

func (t *sqlText) since() {
	value := t.node.Modifier.Since
	t.line("SINCE ")
	switch form := sinceForms.FindStringSubmatchIndex(value); {
	case form == nil:
		t.fail("since", sqlerr.New(sqlerr.SyntaxError, `unrecognized start "%s"`, value).WithHint("Write BEGINNING, NOW, 1 hour AGO or POSITION 42."))
	case form[2] >= 0:
		t.write(strings.ToUpper(value[form[2]:form[3]]))
	case form[4] >= 0:
		t.write("POSITION ")
		t.operand("since", value, form[5])
	default:
		t.setting("since", value[:form[7]])
		t.write(" AGO")
	}
}

// writeQuery adds the query for the input of a box to a text.
func (c *checker) writeQuery(t *sqlText, end source) {
	q := newQueryWriter(t, end)
	for _, step := range q.steps {
		c.written += int64(step.size)
	}
	if !c.charge(0) {
		t.problems = append(t.problems, c.fatal)
		return
	}
	q.writeSteps()
	q.closingClauses(t.node)
	c.charge(len(t.sql))
}
