package sqlfront

import (
	"errors"
	"sort"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	pgparser "github.com/pganalyze/pg_query_go/v5/parser"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/base/sqlerr"
)

// draft is one statement in PostgreSQL's grammar, put together from pieces.
type draft struct {
	*parser
	pieces []piece
	after  int // the token that follows the draft in the client's text
}

// piece is a part of a draft: either a run of the client's tokens, or generated text that stands in for the token at
// from.
type piece struct {
	span
	generated string
	offset    int32 // in the draft's text

	window *Window // the streaming window or join that the piece marks, if any
	join   *joinMarker
}

func (p *parser) newDraft(after int) *draft { return &draft{parser: p, after: after} }

// keep adds the client's tokens as they are.
func (d *draft) keep(s span) {
	switch last := len(d.pieces) - 1; {
	case s.empty():
	case last >= 0 && !d.pieces[last].empty() && d.pieces[last].to == s.from:
		d.pieces[last].to = s.to
	default:
		d.pieces = append(d.pieces, piece{span: s})
	}
}

// write adds generated text. A syntax error in it is reported at the token blame.
func (d *draft) write(text string, blame int) *piece {
	d.pieces = append(d.pieces, piece{span: span{blame, blame}, generated: text})
	return &d.pieces[len(d.pieces)-1]
}

// parseAs parses some of the client's tokens, between a generated prefix and suffix that make them a whole statement.
func (p *parser) parseAs(prefix string, s span, suffix string) (*pg.Node, error) {
	d := p.newDraft(s.to)
	if prefix != "" {
		d.write(prefix, s.from)
	}
	d.keep(s)
	if suffix != "" {
		d.write(suffix, s.to)
	}
	return d.parse()
}

func (d *draft) parse() (*pg.Node, error) {
	text := d.assemble()
	result, err := parseInC(text, d.depth)
	if err != nil {
		return nil, d.explainFailure(err, text)
	}
	if len(result.Stmts) != 1 {
		return nil, d.unexpected(d.find(span{0, d.after}, ";"))
	}
	node := result.Stmts[0].Stmt
	if first := d.pieces[0]; len(d.pieces) > 1 || d.location(first.from) > 0 {
		if err := d.restore(node.ProtoReflect()); err != nil {
			return nil, err
		}
	}
	return node, nil
}

func (d *draft) assemble() string {
	var text strings.Builder
	for i := range d.pieces {
		piece := &d.pieces[i]
		if i > 0 {
			text.WriteString(" /**/ ") // white space alone could join two strings into one
		}
		piece.offset = int32(text.Len())
		text.WriteString(piece.generated)
		if !piece.empty() {
			text.WriteString(d.source(piece.span).Text)
		}
	}
	return text.String()
}

// pieceAt returns the piece that holds an offset in the draft's text.
func (d *draft) pieceAt(offset int32) *piece {
	next := sort.Search(len(d.pieces), func(i int) bool { return d.pieces[i].offset > offset })
	return &d.pieces[max(next-1, 0)]
}

// origin turns an offset in the draft's text into one in the client's.
func (d *draft) origin(offset int32) int32 {
	piece := d.pieceAt(offset)
	if piece.empty() {
		return d.location(piece.from)
	}
	return d.location(piece.from) + offset - piece.offset
}

// restore takes the markers out of a tree, and points its locations into the client's text.
func (d *draft) restore(message protoreflect.Message) (err error) {
	switch node := message.Interface().(type) {
	case *pg.SelectStmt:
		err = d.extractWindow(node)
	case *pg.JoinExpr:
		d.extractJoin(node)
	}
	if field := message.Descriptor().Fields().ByName("location"); field != nil && field.Kind() == protoreflect.Int32Kind {
		if offset := int32(message.Get(field).Int()); offset >= 0 {
			message.Set(field, protoreflect.ValueOfInt32(d.origin(offset)))
		}
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case err != nil || field.Message() == nil:
		case field.IsList():
			for i, list := 0, value.List(); i < list.Len() && err == nil; i++ {
				err = d.restore(list.Get(i).Message())
			}
		default:
			err = d.restore(value.Message())
		}
		return err == nil
	})
	return err
}

// explainFailure restates an error of PostgreSQL's parser in terms of the client's text.
func (d *draft) explainFailure(err error, text string) error {
	if sqlerr.Is(err, sqlerr.OutOfMemory) {
		return err
	}
	failure, ok := errors.AsType[*pgparser.Error](err)
	if !ok {
		return errTooDeep // protobuf's own limit: nothing else fails outside the parser
	}
	restated := sqlerr.New(failureCode(failure.Message), "%s", failure.Message)
	if failure.Cursorpos <= 0 {
		return restated
	}
	offset := byteOffset(text, failure.Cursorpos-1)
	if restated.Code == sqlerr.InvalidEscapeSequence && !strings.HasPrefix(strings.ToLower(text[offset:]), `\u`) {
		restated = sqlerr.New(sqlerr.SyntaxError, "%s", failure.Message) // it is in U&'…', not in E'…'
	}
	if strings.HasPrefix(failure.Message, "syntax error") {
		if offset == len(text) {
			return d.unexpected(d.after)
		}
		if piece := d.pieceAt(int32(offset)); piece.empty() {
			return d.unexpected(piece.from)
		}
	}
	return restated.At(d.origin(int32(offset)))
}

// failureCode recovers the SQLSTATE, which pg_query_go leaves out, from a message.
func failureCode(message string) sqlerr.Code {
	switch {
	case strings.Contains(message, " at or near "):
		return sqlerr.SyntaxError
	case strings.HasPrefix(message, "role name "), strings.HasSuffix(message, " as a role name here"):
		return sqlerr.ReservedName
	case strings.HasPrefix(message, "frame "):
		return sqlerr.WindowingError
	case strings.HasPrefix(message, "invalid byte sequence"):
		return sqlerr.CharacterNotInRepertoire
	case strings.HasPrefix(message, "precision for type float"):
		return sqlerr.InvalidParameterValue
	case message == "invalid Unicode escape":
		return sqlerr.InvalidEscapeSequence
	case strings.Contains(message, "implemented"), strings.Contains(message, "supported"):
		return sqlerr.FeatureNotSupported
	}
	return sqlerr.SyntaxError
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}
