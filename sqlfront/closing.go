package sqlfront

import (
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// closing is the tokens of a closing clause: EMIT CHANGES, SINCE or FOR, which come at the end of a query.
type closing struct {
	span
	value span // the duration or position, if it has one
}

var limitStarts = wordSet("limit offset fetch")

// closingAt recognises a closing clause at the start of the rest of a query. Nothing but LIMIT
// and other closing clauses may follow one: anywhere else its words are names.
func (p *parser) closingAt(rest span) (closing, bool) {
	clause, ok := p.matchClosing(rest)
	if !ok || !p.followsOperand(rest.from) {
		return clause, false
	}
	_, another := p.matchClosing(span{clause.to, rest.to})
	return clause, another || clause.to == rest.to || limitStarts[p.key(clause.to)]
}

func (p *parser) matchClosing(rest span) (closing, bool) {
	c := cursor{p, rest}
	var value span
	ok := true
	switch {
	case c.accept("emit", "changes"):
		c.accept("with", "progress")
	case c.accept("since", "beginning"), c.accept("since", "now"):
	case c.accept("since", "position"), c.accept("for"):
		value, ok = c.acceptDuration()
	case c.accept("since"):
		value, ok = c.acceptDuration()
		ok = ok && c.accept("ago")
	default:
		ok = false
	}
	return closing{span{rest.from, c.from}, value}, ok
}

var sinceKinds = map[string]SinceKind{"beginning": SinceBeginning, "now": SinceNow, "position": SincePosition}

func (p *parser) readClosing(clause closing, query *Query) (err error) {
	location := p.location(clause.from)
	end := location + int32(len(p.source(clause.span).Text))
	switch word := p.key(clause.from); {
	case word == "emit" && query.Emit == nil:
		query.Emit = &Emit{Progress: p.key(clause.to-1) == "progress", Location: location, End: end}
	case word == "since" && query.Since == nil:
		query.Since = &Since{Kind: SinceAgo, Location: location, End: end}
		if kind, ok := sinceKinds[p.key(clause.from+1)]; ok {
			query.Since.Kind = kind
		}
		if !clause.value.empty() {
			query.Since.Value, err = p.expression(clause.value)
		}
	case word == "for" && query.For == nil:
		query.For = &For{Location: location}
		query.For.Duration, err = p.expression(clause.value)
	default:
		return sqlerr.New(sqlerr.SyntaxError, "multiple %s clauses not allowed", strings.ToUpper(word)).At(location)
	}
	return err
}

var intervalFields = wordSet("year month day hour minute second to")

// acceptDuration consumes a constant, a parameter, a cast or an expression in parentheses. No token marks the end of a
// duration, so arbitrary expressions cannot be allowed.
func (c *cursor) acceptDuration() (span, bool) {
	from := c.from
	switch {
	case c.accept("interval"):
		c.acceptGroup()
		if !c.acceptKind(plainString, otherString) {
			return span{}, false
		}
		c.skipIntervalFields()
	case c.accept("cast"), c.at("("):
		if _, ok := c.acceptGroup(); !ok {
			return span{}, false
		}
	default:
		_ = c.accept("-") || c.accept("+")
		if !c.acceptKind(plainString, otherString, numberToken, paramToken) {
			return span{}, false
		}
	}
	for c.accept("::") {
		c.skipName()
		c.skipIntervalFields()
	}
	return span{from, c.from}, true
}

func (c *cursor) skipIntervalFields() {
	for !c.empty() && intervalFields[c.key(c.from)] {
		c.from++
	}
	c.acceptGroup()
}
