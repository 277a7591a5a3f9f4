package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

// parser keeps its first error. From then on it sees only the end of the input.
type parser struct {
	tokens                []token
	err                   error
	inFilter, inSubscript bool
}

// Parse reads the text format.
func Parse(text string) (*Path, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 1 {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	p := parser{tokens: tokens}
	path := &Path{strict: p.take("strict")}
	if !path.strict {
		p.take("lax")
	}
	path.first = p.operators(ofOr)
	p.need(p.tokens[0].kind == endToken)
	return path, p.err
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.tokens = err, []token{{}}
	}
}

func (p *parser) need(ok bool) {
	if !ok {
		p.fail(syntaxError(p.tokens[0].text))
	}
}

func (p *parser) advance() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

// keyword is the next token, if it is a symbol or a word.
func (p *parser) keyword() string {
	if t := p.tokens[0]; t.kind == symbolToken || t.kind == wordToken {
		return strings.ToLower(t.text)
	}
	return ""
}

func (p *parser) take(keyword string) bool {
	found := p.keyword() == keyword
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(keyword string) { p.need(p.take(keyword)) }

func (p *parser) text(of tokenKind) string {
	p.need(p.tokens[0].kind == of)
	return p.advance().text
}

// operand parses an expression of at least the given precedence. predicate says whether it must be a predicate, or must
// not.
func (p *parser) operand(precedence int, predicate bool) *step {
	s := p.operators(precedence)
	p.need(s.isPredicate() == predicate)
	return s
}

func (p *parser) bracketed(predicate bool) *step {
	p.expect("(")
	s := p.operand(ofOr, predicate)
	p.expect(")")
	return s
}

func (p *parser) operators(least int) *step {
	for left := p.prefixed(); ; {
		name := strings.Replace(p.keyword(), "starts", "starts with", 1)
		precedence := precedences[name]
		if precedence < least {
			return left
		}
		p.need(left.isPredicate() == (precedence <= ofAnd))
		p.advance()
		switch left = (&step{kind: comparison, name: name, left: left}); {
		case name == "like_regex":
			p.pattern(left)
		case name == "starts with":
			p.expect("with")
			p.need(p.tokens[0].kind == stringToken || p.tokens[0].kind == variableToken)
			left.right = p.primary()
		case precedence <= ofAnd:
			left.kind, left.right = logic, p.operand(precedence+1, true)
		case precedence == ofComparison:
			left.right = p.operand(precedence+1, false)
		default:
			left.kind, left.right = arithmetic, p.operand(precedence+1, false)
		}
	}
}

func (p *parser) pattern(s *step) {
	if s.kind, s.name = likeRegex, p.text(stringToken); !p.take("flag") {
		return
	}
	const known = "ismxq"
	flags := p.text(stringToken)
	for _, flag := range known {
		if strings.ContainsRune(flags, flag) {
			s.flags += string(flag)
		}
	}
	if strings.Trim(flags, known) != "" {
		p.fail(sqlerr.New(sqlerr.SyntaxError, "invalid input syntax for type jsonpath").WithDetail("The flags of like_regex are i, s, m and q."))
	} else if strings.HasSuffix(s.flags, "x") {
		p.fail(sqlerr.Unsupported(`the flag "x" of like_regex`))
	}
}

func (p *parser) prefixed() *step {
	switch name := p.keyword(); {
	case p.take("!"):
		if p.keyword() == "exists" {
			return &step{kind: negation, left: p.prefixed()}
		}
		return &step{kind: negation, left: p.bracketed(true)}
	case p.take("exists"):
		return &step{kind: exists, left: p.bracketed(false)}
	case p.take("+") || p.take("-"):
		s := p.operand(ofSign, false)
		if s.kind != literal || s.next != nil || s.value.Type() != jsontext.Number {
			return &step{kind: sign, name: name, left: s}
		}
		if name == "-" {
			s.value = packNumber(numberOf(s.value).Neg())
		}
		return s
	}
	first := p.primary()
	if first.isPredicate() && p.take("is") {
		p.expect("unknown")
		return &step{kind: isUnknown, left: first}
	}
	for end := first; end != nil; end = end.next {
		if end.next == nil {
			end.next = p.accessor()
		}
	}
	return first
}

func (p *parser) primary() *step {
	switch t := p.advance(); {
	case t.kind == stringToken:
		return &step{kind: literal, value: packString(t.text)}
	case t.kind == variableToken:
		return &step{kind: variable, name: t.text}
	case t.kind == numberToken:
		d, err := decimal.Parse([]byte(t.text))
		if err != nil {
			p.fail(err)
		}
		return &step{kind: literal, value: packNumber(d)}
	case t.text == "null":
		return &step{kind: literal, value: jsonb.Null}
	case t.text == "true" || t.text == "false":
		return &step{kind: literal, value: truthOf(t.text == "true").value()}
	case t.text == "(":
		s := p.operators(ofOr)
		p.expect(")")
		return s
	case t.text == "$":
	case t.text == "@":
		if !p.inFilter {
			p.fail(sqlerr.New(sqlerr.SyntaxError, "@ is not allowed in root expressions"))
		}
		return &step{kind: current}
	case strings.EqualFold(t.text, "last"):
		if !p.inSubscript {
			p.fail(sqlerr.New(sqlerr.SyntaxError, "LAST is allowed only in array subscripts"))
		}
		return &step{kind: last}
	default:
		p.fail(syntaxError(t.text))
	}
	return &step{kind: root}
}

// accessor parses the next accessor, or returns nil if there is none.
func (p *parser) accessor() *step {
	switch {
	case p.take("?"):
		defer func(was bool) { p.inFilter = was }(p.inFilter)
		p.inFilter = true
		return &step{kind: filter, left: p.bracketed(true)}
	case p.take("["):
		defer p.expect("]")
		if p.take("*") {
			return &step{kind: anyElement}
		}
		return p.subscripts()
	case !p.take("."):
		return nil
	case p.take("*"):
		return &step{kind: anyMember}
	case p.take("**"):
		return &step{kind: descendants, levels: p.levels()}
	case p.tokens[0].kind == stringToken:
		return &step{kind: member, name: p.advance().text}
	}
	name := p.text(wordToken)
	if !p.take("(") {
		return &step{kind: member, name: name}
	}
	if name = strings.ToLower(name); name == "datetime" || name == "keyvalue" {
		p.fail(sqlerr.Unsupported("the jsonpath method .%s()", name))
	}
	p.need(slices.Contains([]string{"type", "size", "abs", "floor", "ceiling", "double"}, name))
	p.expect(")")
	return &step{kind: method, name: name}
}

func (p *parser) subscripts() *step {
	defer func(was bool) { p.inSubscript = was }(p.inSubscript)
	p.inSubscript = true
	s := &step{kind: subscripts}
	for len(s.ranges) == 0 || p.take(",") {
		r := [2]*step{p.operand(ofOr, false)}
		if p.take("to") {
			r[1] = p.operand(ofOr, false)
		}
		s.ranges = append(s.ranges, r)
	}
	return s
}

func (p *parser) levels() [2]int {
	if !p.take("{") {
		return [2]int{0, lastLevel}
	}
	defer p.expect("}")
	level := func() int {
		if p.take("last") {
			return lastLevel
		}
		n, err := strconv.ParseInt(p.text(numberToken), 10, 32)
		p.need(err == nil)
		return int(n)
	}
	first := level()
	if p.take("to") {
		return [2]int{first, level()}
	}
	return [2]int{first, first}
}
