package sqlfront

import (
	"iter"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

type token struct {
	// key is a symbol, or a word in lower case. It is empty for other tokens, and for a word after
	// a dot, which is never a keyword.
	key        string
	start, end int32
	closer     int32 // the index of the token that closes this bracket, or else 0
	kind       tokenKind
}

// span is the tokens from one index up to, but not including, another.
type span struct{ from, to int }

func (s span) empty() bool { return s.from >= s.to }

// readTokens reads the tokens of the next statement, and checks that it is safe to parse.
func (p *parser) readTokens() (span, error) {
	p.tokens, p.found = p.tokens[:0], constructs{}
	var brackets []int
	blocks := 0 // the body of BEGIN ATOMIC, and each CASE in it
	for {
		t, err := p.readToken()
		if err != nil {
			return span{}, err
		}
		i := len(p.tokens)
		p.tokens = append(p.tokens, t)
		switch {
		case t.kind == endToken, t.key == ";" && len(brackets)+blocks == 0:
			p.depth, err = measureDepth(p.tokens[:i])
			return span{0, i}, err
		case t.kind == unterminated: // parsed alone, it gets PostgreSQL's error and cannot swallow generated text
			_, err := p.parseAs("", span{i, i + 1}, "")
			return span{}, err
		case t.key == "(" || t.key == "[":
			brackets = append(brackets, i)
		case (t.key == ")" || t.key == "]") && len(brackets) > 0:
			p.tokens[brackets[len(brackets)-1]].closer = int32(i)
			brackets = brackets[:len(brackets)-1]
		case t.key == "atomic" && p.key(i-1) == "begin" && p.key(0) == "create", t.key == "case" && blocks > 0:
			blocks++
		case t.key == "end" && blocks > 0:
			blocks--
		}
	}
}

func (p *parser) readToken() (token, error) {
	kind := p.lexer.next()
	t := token{kind: kind, start: int32(p.lexer.start), end: int32(p.lexer.end)}
	if p.tokensLeft--; p.tokensLeft < 0 {
		return t, errTooLong
	}
	switch text := p.lexer.token(); {
	case kind == symbolToken:
		t.key = text
	case kind == wordToken && p.key(len(p.tokens)-1) != ".":
		t.key = foldCase(text)
	case kind == junkNumber: // PostgreSQL 16's parser would take some of these, and 15 does not
		what := "numeric literal"
		if text[0] == '$' {
			what = "parameter"
		}
		return t, sqlerr.New(sqlerr.SyntaxError, `trailing junk after %s at or near "%s"`, what, text).At(t.start)
	}
	return t, nil
}

// token returns the token at an index, or an endToken if there is none.
func (p *parser) token(i int) token {
	if i < 0 || i >= len(p.tokens) {
		end := int32(len(p.lexer.text))
		return token{start: end, end: end}
	}
	return p.tokens[i]
}

func (p *parser) key(i int) string     { return p.token(i).key }
func (p *parser) location(i int) int32 { return p.token(i).start }
func (p *parser) text(i int) string    { return p.source(span{i, i + 1}).Text }

func (p *parser) source(s span) Source {
	start := p.location(s.from)
	return Source{Text: p.lexer.text[start:max(start, p.token(s.to-1).end)], Location: start}
}

// skip returns the index after a token or, if it opens brackets, after those.
func (p *parser) skip(i int) int { return max(i, int(p.token(i).closer)) + 1 }

// group returns what is inside the parentheses that open at i, if any do.
func (p *parser) group(i int) (span, bool) {
	closer := int(p.token(i).closer)
	return span{i + 1, closer}, p.key(i) == "(" && p.key(closer) == ")" && closer > i
}

// outer yields the tokens of a span that are not inside its brackets.
func (p *parser) outer(s span) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := s.from; i < s.to && yield(i); {
			i = p.skip(i)
		}
	}
}

// find returns the first outer token with one of the keys, or the end of the span.
func (p *parser) find(s span, keys ...string) int {
	for i := range p.outer(s) {
		if slices.Contains(keys, p.key(i)) {
			return i
		}
	}
	return s.to
}

// items splits a span at its outer commas.
func (p *parser) items(s span) []span {
	var items []span
	for s.from <= s.to {
		comma := p.find(s, ",")
		items = append(items, span{s.from, comma})
		s.from = comma + 1
	}
	return items
}

// leadIns are the keywords after which a name or an expression has to come.
var leadIns = wordSet(`as select distinct from join lateral only table where on and or not by having
	case when then else limit offset like ilike between to collate collation`)

// followsOperand reports whether the tokens before token i could end an operand. If not, a word of the dialect at i is
// an ordinary name.
func (p *parser) followsOperand(i int) bool {
	before := p.token(i - 1)
	if before.kind == symbolToken {
		return before.key == ")" || before.key == "]" || before.key == "*" && p.key(i-2) == "."
	}
	if before.key == "over" {
		return p.key(i-2) != ")" // only after a call is it the keyword
	}
	return before.kind != endToken && (!leadIns[before.key] || p.key(i-2) == "as" && before.key != "select" && before.key != "table")
}

// unexpected is the syntax error at a token.
func (p *parser) unexpected(i int) *sqlerr.Error {
	if p.token(i).kind == endToken {
		return sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input").At(p.location(i))
	}
	return sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s"`, p.text(i)).At(p.location(i))
}

// cursor reads a span from left to right.
type cursor struct {
	*parser
	span
}

// at reports whether the next tokens have the given keys.
func (c *cursor) at(keys ...string) bool {
	for n, key := range keys {
		if c.from+n >= c.to || c.key(c.from+n) != key {
			return false
		}
	}
	return true
}

func (c *cursor) accept(keys ...string) bool {
	found := c.at(keys...)
	if found {
		c.from += len(keys)
	}
	return found
}

// acceptGroup consumes a pair of parentheses, and returns what is inside them.
func (c *cursor) acceptGroup() (span, bool) {
	inside, ok := c.group(c.from)
	if !ok || c.empty() {
		return span{}, false
	}
	c.from = inside.to + 1
	return inside, true
}

// finish fails if any tokens are left.
func (c *cursor) finish() error {
	if !c.empty() {
		return c.unexpected(c.from)
	}
	return nil
}

func (c *cursor) acceptKind(kinds ...tokenKind) bool {
	found := !c.empty() && slices.Contains(kinds, c.token(c.from).kind)
	if found {
		c.from++
	}
	return found
}

// skipName skips names with dots between them.
func (c *cursor) skipName() {
	for more := true; more; {
		more = c.acceptKind(wordToken, quotedName, unicodeName) && c.accept(".")
	}
}

// acceptLast is accept for the tokens at the end of the span.
func (c *cursor) acceptLast(keys ...string) bool {
	tail := cursor{c.parser, span{c.to - len(keys), c.to}}
	found := tail.from >= c.from && tail.at(keys...)
	if found {
		c.to = tail.from
	}
	return found
}
