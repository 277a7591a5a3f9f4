// Package jsonpath is the SQL/JSON path language of PostgreSQL 15, but for the methods datetime and keyvalue.
//
// A path is parsed into chains of steps. Each step takes one item and hands any number to the next.
package jsonpath

import (
	"math"
	"strconv"

	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

// Path is a parsed path.
type Path struct {
	strict bool
	first  *step
}

type kind uint8

const (
	root kind = iota
	current
	last
	literal
	variable
	member
	anyMember
	subscripts
	anyElement
	descendants
	filter
	method
	sign
	arithmetic
	// The rest are predicates.
	comparison // also starts with
	likeRegex
	logic
	negation
	exists
	isUnknown
)

type step struct {
	kind        kind
	name        string // of a key, a variable, a method or an operator; or a pattern
	flags       string // of a pattern
	value       jsonb.Value
	left, right *step
	ranges      [][2]*step // the second is nil for a single index
	levels      [2]int
	next        *step
}

const lastLevel = math.MaxInt32

func (s *step) isPredicate() bool { return s.kind >= comparison && s.next == nil }

// The precedences of operators.
const (
	ofOr = iota + 1
	ofAnd
	ofComparison
	ofSum
	ofProduct
	ofSign
	ofOthers
)

var precedences = map[string]int{
	"||": ofOr, "&&": ofAnd, "+": ofSum, "-": ofSum, "*": ofProduct, "/": ofProduct, "%": ofProduct,
	"==": ofComparison, "!=": ofComparison, "<": ofComparison, "<=": ofComparison, ">": ofComparison, ">=": ofComparison,
	"starts with": ofComparison, "like_regex": ofComparison,
}

func (s *step) precedence() int {
	switch s.kind {
	case sign:
		return ofSign
	case arithmetic, comparison, logic:
		return precedences[s.name]
	}
	return ofOthers
}

// AppendText writes the text format.
func (p *Path) AppendText(dst []byte) []byte {
	if p.strict {
		dst = append(dst, "strict "...)
	}
	return append(dst, p.first.text(true)...)
}

func (s *step) text(bracketed bool) string {
	own := s.ownText()
	isNumber := s.kind == literal && s.value.Type() == jsontext.Number
	if bracketed && (s.precedence() < ofOthers || s.kind == likeRegex) || isNumber && s.next != nil {
		own = "(" + own + ")"
	}
	if s.next != nil {
		return own + s.next.text(true)
	}
	return own
}

func (s *step) ownText() string {
	operand := func(o *step) string { return o.text(o.precedence() <= s.precedence()) }
	quoted := string(jsontext.AppendQuoted(nil, []byte(s.name)))
	switch s.kind {
	case literal:
		return string(s.value.AppendJSON(nil))
	case variable:
		return "$" + quoted
	case member:
		return "." + quoted
	case subscripts:
		return s.subscriptsText()
	case descendants:
		return ".**" + s.levelsText()
	case filter:
		return "?(" + s.left.text(false) + ")"
	case method:
		return "." + s.name + "()"
	case sign:
		return s.name + operand(s.left)
	case arithmetic, comparison, logic:
		return operand(s.left) + " " + s.name + " " + operand(s.right)
	case likeRegex:
		if s.flags != "" {
			quoted += ` flag "` + s.flags + `"`
		}
		return operand(s.left) + " like_regex " + quoted
	case negation:
		return "!(" + s.left.text(false) + ")"
	case exists:
		return "exists (" + s.left.text(false) + ")"
	case isUnknown:
		return "(" + s.left.text(false) + ") is unknown"
	}
	return [...]string{root: "$", current: "@", last: "last", anyMember: ".*", anyElement: "[*]"}[s.kind]
}

func (s *step) subscriptsText() string {
	var text []byte
	for _, r := range s.ranges {
		if text = append(append(text, ','), r[0].text(false)...); r[1] != nil {
			text = append(append(text, " to "...), r[1].text(false)...)
		}
	}
	return "[" + string(text[1:]) + "]"
}

func (s *step) levelsText() string {
	level := func(i int) string {
		if s.levels[i] == lastLevel {
			return "last"
		}
		return strconv.Itoa(s.levels[i])
	}
	switch {
	case s.levels == [2]int{0, lastLevel}:
		return ""
	case s.levels[0] == s.levels[1]:
		return "{" + level(0) + "}"
	}
	return "{" + level(0) + " to " + level(1) + "}"
}
