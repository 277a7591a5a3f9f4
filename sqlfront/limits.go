package sqlfront

import (
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/cstack"
	"aurora-sql/internal/base/sqlerr"
)

const (
	// maxTokens bounds the trees of one text, which take a few hundred bytes a token.
	maxTokens = 1_000_000
	// maxLiterals bounds the values that the LiteralInserts of one text hold.
	maxLiterals     = 4_000_000
	maxLiteralWidth = 1600
	// These are about what a token, and a value, take by the time that they are planned.
	bytesPerToken, bytesPerLiteral = 400, 48
	// maxDepth keeps the C parser, which recurses unchecked, well inside a stack of cstack.Size, and
	// the tree inside protobuf's limit of 10,000 nested messages, at two to a level.
	maxDepth = 4000
	// shallowDepth is how deep a tree may be for the C parser to run on any thread's stack.
	shallowDepth = 48
	// bracketDepth is the most levels that a pair of brackets adds to a tree.
	bracketDepth = 3
)

var (
	errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "statement is too deeply nested").
			WithDetail("Operators, brackets, joins and set operations may nest about %d levels deep.", maxDepth)
	errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "statement is too long").
			WithDetail("A query string may have %d tokens, or %d constants in plain INSERTs.", maxTokens, maxLiterals).
			WithHint("Send it in parts, or load the rows with COPY.")
)

// checkEncoding refuses invalid UTF-8, and NUL, at which C would silently stop reading.
func checkEncoding(text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, text[i])
		}
	}
	return nil
}

// nesting estimates the depth of what is inside one pair of brackets, or CASE and END. The items
// of a list stand side by side in the tree; within an item, any word or operator may add a level.
type nesting struct {
	isCase   bool
	betweens int // how many ANDs to come belong to a BETWEEN, and so do not end an item
	chain    int // levels that the present item's own tokens may add
	inner    int // depth of the deepest brackets in the present item
	deepest  int // depth of the deepest earlier item
}

func (n *nesting) depth() int { return max(n.deepest, n.chain+n.inner) }

func (n *nesting) endItem() { *n = nesting{isCase: n.isCase, deepest: n.depth()} }

func (n *nesting) add(t token) {
	switch {
	case t.key == "and" && n.betweens > 0:
		n.betweens--
	case t.key == "," || t.key == "and" || t.key == "or" || t.key == "when":
		n.endItem()
	case t.key == "between":
		n.betweens++
		n.chain++
	case t.kind == symbolToken && isOperator(t.key[0]):
		n.chain += len(t.key) // +-+- is four operators
	case t.kind == symbolToken, t.kind == wordToken:
		n.chain++
	}
}

// measureDepth bounds the depth of a statement's tree from its tokens, before C sees it.
func measureDepth(tokens []token) (int, error) {
	open := make([]nesting, 1, 8)
	leave := func() (wasCase bool) {
		left, outer := open[len(open)-1], &open[len(open)-2]
		open = open[:len(open)-1]
		outer.inner = max(outer.inner, left.depth()+bracketDepth)
		outer.chain++
		return left.isCase
	}
	links := 0 // joins and set operations, which chain across the items of lists
	for _, t := range tokens {
		switch top := &open[len(open)-1]; {
		case t.key == "(" || t.key == "[" || t.key == "case":
			open = append(open, nesting{isCase: t.key == "case"})
		case t.key == "end" && top.isCase:
			leave()
		case t.key == ")" || t.key == "]":
			for inCase := true; inCase && len(open) > 1; {
				inCase = leave()
			}
		case t.key == "join" || t.key == "union" || t.key == "intersect" || t.key == "except":
			links++
			top.endItem()
		default:
			top.add(t)
		}
		if links+open[len(open)-1].depth()+(len(open)-1)*bracketDepth > maxDepth {
			return 0, errTooDeep.At(t.start)
		}
	}
	for len(open) > 1 {
		leave()
	}
	if links+open[0].depth() > maxDepth {
		return 0, errTooDeep
	}
	return links + open[0].depth(), nil
}

// parseInC runs PostgreSQL's parser on a stack that is large enough for a tree of the given depth.
func parseInC(text string, depth int) (*pg.ParseResult, error) {
	if depth <= shallowDepth {
		return pg.Parse(text)
	}
	var result *pg.ParseResult
	var err error
	if failure := cstack.Run(func() { result, err = pg.Parse(text) }); failure != nil {
		return nil, sqlerr.New(sqlerr.OutOfMemory, "%w", failure)
	}
	return result, err
}
