package drawing

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// sqlText is SQL that is being written. It records which box and field each part came from, so that an error can be
// traced back.
type sqlText struct {
	cache    *cache
	sql      []byte
	origins  []origin
	node     *node // whose fields are being written
	indent   string
	problems []*Problem
}

// origin maps a range of a sqlText to the box and field that it came from.
type origin struct {
	start, end int
	node       *node
	field      string
	before     *string // the field's text before the range, if the range is copied from the field
}

func (t *sqlText) String() string { return string(t.sql) }

func (t *sqlText) write(parts ...string) {
	for _, part := range parts {
		t.sql = append(t.sql, part...)
	}
}

func (t *sqlText) line(parts ...string) {
	t.write("\n", t.indent)
	t.write(parts...)
}

// within marks what a function writes as coming from a field of a box, or from the box if that is "".
func (t *sqlText) within(n *node, field string, write func()) {
	outer, start := t.node, len(t.sql)
	t.node = n
	write()
	t.node, t.origins = outer, append(t.origins, origin{start: start, end: len(t.sql), node: n, field: field})
}

func (t *sqlText) fail(field string, err *sqlerr.Error) {
	t.problems = append(t.problems, t.node.problem(field, err))
}

// name writes an identifier.
func (t *sqlText) name(field, name string) {
	if err := checkName(name); err != nil {
		t.fail(field, err)
	}
	t.within(t.node, field, func() { t.write(quote(name)) })
}

func checkName(name string) *sqlerr.Error {
	switch {
	case name == "":
		return sqlerr.New(sqlerr.InvalidName, "a name is needed")
	case sqlfront.TruncateName(name, 0) != name:
		return sqlerr.New(sqlerr.InvalidName, `name "%s" is too long`, name).WithHint("A name has at most 63 bytes.")
	}
	return nil
}

// parse parses a field from an offset on. If that is not of the given form, it records a problem and returns nil.
func (t *sqlText) parse(form sqlfront.Form, field, value string, offset int) *sqlfront.Fragment {
	if isBlank(value[offset:]) {
		t.fail(field, sqlerr.New(sqlerr.SyntaxError, "an expression is needed"))
		return nil
	}
	parsed := t.cache.parseFragment(form, value[offset:])
	if parsed.err == nil {
		return parsed.Fragment
	}
	fault := sqlerr.From(parsed.err)
	if t.fail(field, fault); fault.Offset > 0 {
		last(t.problems).Position = utf8.RuneCountInString(value[:min(len(value), offset+fault.Offset-1)]) + 1
	}
	return nil
}

// copyOut copies a range of a field to the text.
func (t *sqlText) copyOut(field, value string, from, to int) {
	before := value[:from]
	t.origins = append(t.origins, origin{len(t.sql), len(t.sql) + to - from, t.node, field, &before})
	t.write(value[from:to])
}

// fragment writes a field, which must parse as the given form.
func (t *sqlText) fragment(form sqlfront.Form, field, value string) {
	if f := t.parse(form, field, value, 0); f != nil {
		t.copyOut(field, value, int(f.Location), int(f.Location)+len(f.Text))
	}
}

func (t *sqlText) expression(field, value string) { t.fragment(sqlfront.ExpressionForm, field, value) }

// operand writes the expression that a field has from an offset on, in parentheses unless it is simple.
func (t *sqlText) operand(field, value string, offset int) {
	f := t.parse(sqlfront.ExpressionForm, field, value, offset)
	if f == nil {
		return
	}
	if !f.IsOperand {
		t.write("(")
		defer t.write(")")
	}
	t.copyOut(field, value, offset+int(f.Location), offset+int(f.Location)+len(f.Text))
}

// unquotedSetting matches a duration or a time zone without its quotes. Neither is a useful expression.
var unquotedSetting = regexp.MustCompile(`^(\d+(\.\d+)? *[A-Za-z]+ *)+$|^[A-Z][A-Za-z_]+/[\w/+-]+$|^UTC$`)

// setting is operand for a field in which a duration or a time zone may lack its quotes.
func (t *sqlText) setting(field, value string) {
	if bare := strings.TrimSpace(value); unquotedSetting.MatchString(bare) {
		t.within(t.node, field, func() { t.write(sqlfront.QuoteLiteral(bare)) })
	} else {
		t.operand(field, value, 0)
	}
}

// fragmentList writes a list of fragments, with commas.
func (t *sqlText) fragmentList(form sqlfront.Form, field string, values []string) {
	for i, value := range values {
		t.separate(i)
		t.fragment(form, item(field, i), value)
	}
}

func (t *sqlText) separate(i int) {
	if i > 0 {
		t.write(", ")
	}
}

// item is the path of an item of a list.
func item(field string, i int) string { return fmt.Sprint(field, ".", i) }

// locate traces an error in the text back to its box and field. An error with no position is attributed to otherwise.
func (t *sqlText) locate(err error, otherwise *node) *Problem {
	fault := sqlerr.From(err)
	offset := fault.Offset - 1
	i := slices.IndexFunc(t.origins, func(m origin) bool { return m.start <= offset && offset < m.end }) // inner ranges come first
	if i < 0 {
		return otherwise.problem("", fault)
	}
	m := t.origins[i]
	problem := cmp.Or(m.node, otherwise).problem(m.field, fault)
	if m.before != nil {
		problem.Position = utf8.RuneCountInString(*m.before) + utf8.RuneCount(t.sql[m.start:offset]) + 1
	}
	return problem
}

func newProblem(err *sqlerr.Error) *Problem {
	detail := err.Detail
	if err.Where != "" {
		detail = strings.TrimSpace(detail + " It arises in " + err.Where + ".")
	}
	return &Problem{Code: string(err.Code), Message: err.Message, Detail: detail, Hint: err.Hint}
}

// separator is the comma before an item that begins a line.
func separator(i int) string { return strings.Repeat(",", min(i, 1)) }

// argument is setting for a place where any expression can stand.
func (t *sqlText) argument(field, value string) {
	if unquotedSetting.MatchString(strings.TrimSpace(value)) {
		t.setting(field, value)
	} else {
		t.expression(field, value)
	}
}
