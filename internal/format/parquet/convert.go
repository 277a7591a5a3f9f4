package parquet

import (
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// valueReader appends the next value of a node to a column. If the value does not fit it appends nothing, and may leave the
// node's leaves within the row. A failure of the file itself is kept by the leaf.
type valueReader func(dst *train.Vector) error

// readerOf reads a node as a type. What is nested goes to any type but an array as its JSON.
func (r *Reader) readerOf(n *node, t types.Type) valueReader {
	var read valueReader
	switch {
	case n.shape == scalar:
		return r.scalarReader(r.leaf(n), r.converter(n, t))
	case n.shape == list && t.IsArray():
		read = r.arrayReader(n, t)
	default:
		write, parse := r.jsonWriterOf(n), codec.TextParser(t, r.Zone)
		var text []byte
		read = func(dst *train.Vector) (err error) {
			if text, err = write(text[:0]); err != nil {
				return err
			}
			return parse(dst, text)
		}
	}
	return func(dst *train.Vector) error {
		if r.skipIfBelow(n, n.present) {
			dst.AppendNull()
			return nil
		}
		return read(dst)
	}
}

func (r *Reader) scalarReader(l *leaf, parse codec.Parser) valueReader {
	return func(dst *train.Vector) (err error) {
		if l.definition < l.present {
			dst.AppendNull()
		} else if raw, ok := l.value(); !ok {
			return l.err
		} else if err = r.checkSize(len(raw)); err == nil {
			if err = parse(dst, raw); err != nil {
				r.refused = describe(l.node, raw)
			}
		}
		l.advance()
		return err
	}
}

func (r *Reader) checkSize(bytes int) error {
	if bytes <= r.MaxValue {
		return nil
	}
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "the value is larger than %s", bytesize.Format(int64(r.MaxValue)))
}

// converter parses a leaf's values as a type. Where the types differ, the value's text is read by the rules of that type's input.
func (r *Reader) converter(n *node, to types.Type) codec.Parser {
	from, parse := scalarOf(n.element)
	switch {
	case from == to && to.Kind != types.Numeric, from.Type() == to, isWidening(from.Kind, to.Kind):
		return parse
	case from.Kind == types.Bytea && to.Kind == types.UUID && widthOf(n.element) == 16:
		return parseBytes
	case from.Kind == types.Bytea: // older writers do not mark their strings
		return codec.TextParser(to, r.Zone)
	}
	show := codec.TextFormatter(from, r.Zone)
	if !from.IsString() && (to.IsJSON() || from.Kind == types.Bool) {
		show = codec.Style{}.JSONFormatter(from, r.Zone)
	}
	value, parseText := train.NewVector(from), codec.ValidTextParser(to, r.Zone)
	var text []byte
	return func(dst *train.Vector, raw []byte) error {
		value.Reset()
		if err := parse(value, raw); err != nil {
			return err
		}
		text = show(text[:0], value, 0)
		return parseText(dst, text)
	}
}

func isWidening(from, to types.Kind) bool {
	return from.IsInteger() && to.IsInteger() && from.Size() <= to.Size() || from == types.Float4 && to == types.Float8
}

func (r *Reader) arrayReader(n *node, t types.Type) valueReader {
	read, element := r.readerOf(n.children[0], t.Element()), train.NewVector(t.Element())
	var packed []byte
	return func(dst *train.Vector) error {
		packed = packed[:0]
		for more := r.hasItems(n); more; more = r.hasMoreItems(n) {
			element.Reset()
			if err := read(element); err != nil {
				return err
			}
			packed = array.Append(packed, element, 0)
			if err := r.checkSize(len(packed)); err != nil {
				return err
			}
		}
		dst.AppendText(packed)
		return nil
	}
}

// skipIfBelow passes over a node whose definition level is below some level. Each of its leaves has one entry for it.
func (r *Reader) skipIfBelow(n *node, level uint8) bool {
	if r.leaves[n.first].definition >= level {
		return false
	}
	for _, l := range r.leaves[n.first:n.end] {
		l.skip()
	}
	return true
}

// hasItems reports whether a list or a map has any, and passes over one that has none.
func (r *Reader) hasItems(n *node) bool { return !r.skipIfBelow(n, n.present+1) }

func (r *Reader) hasMoreItems(n *node) bool { return r.leaves[n.first].repetition >= n.repeats }
