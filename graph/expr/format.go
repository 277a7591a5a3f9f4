package expr

import (
	"fmt"
	"strings"

	"aurora-sql/internal/value/train"
)

// Format renders an expression as SQL for people to read, given the names of the input's columns
// and a way to write a constant. Casts that the context implies are left out.
func (e *Expr) Format(columns []string, constant func(train.Value) string) string {
	return printer{columns, constant}.operand(e, loosest)
}

// precedence says how tightly an operator binds.
type precedence int

const (
	loosest precedence = iota
	disjunction
	conjunction
	negation
	nullTest
	comparison
	membership
	otherOperator
	addition
	multiplication
	exponentiation
	sign
	atom
)

var (
	precedences = map[string]precedence{
		"=": comparison, "<>": comparison, "<": comparison, "<=": comparison, ">": comparison, ">=": comparison,
		"+": addition, "-": addition, "*": multiplication, "/": multiplication, "%": multiplication, "^": exponentiation,
	}
	likeOperators = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}
)

// collateName is how the first argument of an ASCIIOnly call is shown.
const collateName = `COLLATE "C"`

type printer struct {
	columns  []string
	constant func(train.Value) string
}

// operand renders an expression, in parentheses if it binds less tightly than its place requires.
func (p printer) operand(e *Expr, required precedence) string {
	text, binds := p.render(e)
	if binds < required {
		return "(" + text + ")"
	}
	return text
}

func (p printer) list(args []*Expr, separator string, required precedence) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = p.operand(arg, required)
	}
	return strings.Join(texts, separator)
}

func (p printer) render(e *Expr) (string, precedence) {
	switch e.Op {
	case Column:
		if e.Index < len(p.columns) {
			return p.columns[e.Index], atom
		}
		return fmt.Sprintf("#%d", e.Index+1), atom
	case Const:
		text := p.constant(e.Value)
		if strings.HasPrefix(text, "-") {
			return text, sign
		}
		return text, atom
	case Param:
		return fmt.Sprintf("$%d", e.Index+1), atom
	case Assign:
		return p.render(e.Args[0])
	case Cast:
		return p.operand(e.Args[0], atom) + "::" + e.Type.String(), atom
	case And:
		return p.list(e.Args, " AND ", conjunction), conjunction
	case Or:
		return p.list(e.Args, " OR ", negation), disjunction
	case Not:
		if arg := e.Args[0]; arg.Op == IsNull || arg.Op == IsDistinct || arg.Op == In {
			return p.test(arg, "NOT ")
		}
		return "NOT " + p.operand(e.Args[0], atom), negation
	case IsNull, IsDistinct, In:
		return p.test(e, "")
	case Case:
		return p.choice(e.Args), atom
	case Let:
		return fmt.Sprintf("(%s WITH @%d = %s)", p.operand(e.Args[1], loosest), e.Index, p.operand(e.Args[0], loosest)), atom
	case Bound:
		return fmt.Sprintf("@%d", e.Index), atom
	case Try:
		return "try(" + p.operand(e.Args[0], loosest) + ")", atom
	case Coalesce:
		return "coalesce(" + p.list(e.Args, ", ", loosest) + ")", atom
	}
	return p.call(e)
}

func (p printer) test(e *Expr, not string) (string, precedence) {
	subject := p.operand(e.Args[0], otherOperator)
	switch e.Op {
	case IsNull:
		return subject + " IS " + not + "NULL", nullTest
	case IsDistinct:
		return subject + " IS " + not + "DISTINCT FROM " + p.operand(e.Args[1], otherOperator), nullTest
	}
	return subject + " " + not + "IN (" + p.list(e.Args[1:], ", ", loosest) + ")", membership
}

func (p printer) choice(args []*Expr) string {
	words := []string{"CASE"}
	for ; len(args) > 1; args = args[2:] {
		words = append(words, "WHEN", p.operand(args[0], loosest), "THEN", p.operand(args[1], loosest))
	}
	if len(args) == 1 && (args[0].Op != Const || !args[0].Value.Null) {
		words = append(words, "ELSE", p.operand(args[0], loosest))
	}
	return strings.Join(append(words, "END"), " ")
}

func (p printer) call(e *Expr) (string, precedence) {
	if e.Name == collateName {
		return p.operand(e.Args[0], atom) + " " + collateName, sign
	}
	if name := PlainName(e.Name); name != e.Name {
		first := NewCall(collateName, e.Args[0].Type, e.Args[0])
		return p.call(NewCall(name, e.Type, append([]*Expr{first}, e.Args[1:]...)...))
	}
	if text, binds, ok := p.arraySyntax(e); ok {
		return text, binds
	}
	switch {
	case !strings.ContainsAny(e.Name, "+-*/<>=~!@#%^&|?"):
		return e.Name + "(" + p.list(e.Args, ", ", loosest) + ")", atom
	case len(e.Args) == 1 && precedences[e.Name] == addition:
		return e.Name + p.operand(e.Args[0], atom), sign
	case len(e.Args) == 1:
		return e.Name + " " + p.operand(e.Args[0], atom), otherOperator
	case likeOperators[e.Name] != "":
		return p.list(e.Args, " "+likeOperators[e.Name]+" ", otherOperator), membership
	case precedences[e.Name] == comparison:
		return p.list(e.Args, " "+e.Name+" ", membership), comparison
	}
	binds := max(precedences[e.Name], otherOperator)
	return p.operand(e.Args[0], binds) + " " + e.Name + " " + p.operand(e.Args[1], binds+1), binds
}
