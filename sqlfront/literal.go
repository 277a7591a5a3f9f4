package sqlfront

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// LiteralKind is the form of a Literal.
type LiteralKind uint8

// The forms of literal.
const (
	NullLiteral      LiteralKind = iota
	StringLiteral                // Text is the value, without quotes
	IntegerLiteral               // Text is any number of digits, perhaps after a minus
	DecimalLiteral               // Text has a point or an exponent, perhaps after a minus
	BooleanLiteral               // Text is true or false
	ParameterLiteral             // Text is the digits after $
)

// Literal is an item of VALUES.
type Literal struct {
	Text     string
	Location int32
	Kind     LiteralKind
}

// LiteralInsert is INSERT INTO name [(columns)] VALUES with nothing but constants and parameters,
// in rows of one length. Reading it takes no call to C and builds no tree.
type LiteralInsert struct {
	Source
	Name    *pg.RangeVar
	Columns []string  // nil if not given
	Width   int       // values in a row
	Values  []Literal // row after row

	message string // the client's text, up to the end of the statement
}

// Full parses the statement as any other INSERT is parsed.
func (s *LiteralInsert) Full() (*Insert, error) {
	p := newParser(s.message)
	p.lexer.end = int(s.Location)
	statement, err := p.nextInFull()
	if err != nil {
		return nil, err
	}
	return statement.(*Insert), nil
}

// literalReader reads a LiteralInsert. It reports no errors: at anything unusual it gives up, and
// the full parser takes over.
type literalReader struct {
	lexer
	kind tokenKind // of the token at hand
}

func (r *literalReader) advance() { r.kind = r.next() }

func (r *literalReader) acceptSymbol(symbol byte) bool {
	found := r.end == r.start+1 && r.text[r.start] == symbol
	if found {
		r.advance()
	}
	return found
}

func (r *literalReader) isWord(word string) bool {
	return r.end-r.start == len(word) && strings.EqualFold(r.token(), word)
}

func (r *literalReader) acceptWord(word string) bool {
	found := r.isWord(word)
	if found {
		r.advance()
	}
	return found
}

// insert reads a statement of about maxValues values at most, and its semicolon, or returns nil.
func (r *literalReader) insert(maxValues int) *LiteralInsert {
	r.advance()
	start := r.start
	if !r.acceptWord("insert") || !r.acceptWord("into") {
		return nil
	}
	s := &LiteralInsert{}
	if !r.target(s) || !r.acceptWord("values") {
		return nil
	}
	for more := true; more; more = r.acceptSymbol(',') {
		if !r.row(s) || len(s.Values) > maxValues {
			return nil
		}
		s.message = r.text[:r.end]
		r.advance()
	}
	if r.kind != endToken && r.token() != ";" {
		return nil
	}
	s.Source = Source{Text: s.message[start:], Location: int32(start)}
	return s
}

func (r *literalReader) target(s *LiteralInsert) bool {
	s.Name = &pg.RangeVar{Inh: true, Relpersistence: "p", Location: int32(r.start)}
	s.Name.Relname = r.identifier()
	if s.Name.Relname != "" && r.acceptSymbol('.') {
		s.Name.Schemaname, s.Name.Relname = s.Name.Relname, r.identifier()
	}
	if s.Name.Relname == "" {
		return false
	}
	if !r.acceptSymbol('(') {
		return true
	}
	for more := true; more; more = r.acceptSymbol(',') {
		column := r.identifier()
		if column == "" || len(s.Columns) == maxLiteralWidth {
			return false
		}
		s.Columns = append(s.Columns, column)
	}
	return r.acceptSymbol(')')
}

// identifier reads a name, or returns "".
func (r *literalReader) identifier() string {
	var name string
	if r.kind == quotedName {
		name = unquote(r.token())
	} else if word := foldCase(r.token()); r.kind == wordToken && !reservedWords[word] {
		name = word
	}
	if len(name) > maxNameLength {
		return ""
	}
	r.advance()
	return name
}

// row reads up to a row's closing bracket.
func (r *literalReader) row(s *LiteralInsert) bool {
	if !r.acceptSymbol('(') {
		return false
	}
	width := 0
	for more := true; more; more = r.acceptSymbol(',') {
		value, ok := r.literal()
		if width++; !ok || width > maxLiteralWidth {
			return false
		}
		if len(s.Values) == cap(s.Values) { // append's smaller steps would copy a long list many times
			s.Values = slices.Grow(s.Values, max(len(s.Values), 4))
		}
		s.Values = append(s.Values, value)
		r.advance()
	}
	if s.Width == 0 {
		s.Width = width
	}
	return width == s.Width && r.token() == ")"
}

func (r *literalReader) literal() (Literal, bool) {
	value := Literal{Text: r.token(), Location: int32(r.start)}
	switch {
	case r.kind == plainString:
		value.Kind, value.Text = StringLiteral, unquote(value.Text)
	case r.kind == numberToken:
		value.Kind = numberKind(value.Text)
	case r.kind == paramToken:
		value.Kind, value.Text = ParameterLiteral, value.Text[1:]
	case value.Text == "-" || value.Text == "+":
		if r.advance(); r.kind != numberToken || r.start != int(value.Location)+1 {
			return value, false
		}
		value.Text = strings.TrimPrefix(r.text[value.Location:r.end], "+")
		value.Kind = numberKind(value.Text)
	case r.isWord("true"), r.isWord("false"):
		value.Kind, value.Text = BooleanLiteral, foldCase(value.Text)
	case r.isWord("null"):
		value.Kind, value.Text = NullLiteral, ""
	default:
		return value, false
	}
	return value, true
}

func numberKind(number string) LiteralKind {
	for i := range len(number) {
		if c := number[i]; c == '.' || c > '9' {
			return DecimalLiteral
		}
	}
	return IntegerLiteral
}
