package parquet

import (
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// jsonWriter appends the next value of a node as JSON. It fails as a valueReader does.
type jsonWriter func(dst []byte) ([]byte, error)

func (r *Reader) jsonWriterOf(n *node) jsonWriter {
	var write jsonWriter
	switch n.shape {
	case scalar:
		t, _ := scalarOf(n.element)
		return r.scalarWriter(n, codec.Style{}.JSONFormatter(t, r.Zone))
	case structure:
		write = r.structureWriter(n)
	case list:
		write = r.itemsWriter(n, '[', ']', r.jsonWriterOf(n.children[0]))
	case dictionary:
		write = r.itemsWriter(n, '{', '}', r.entryWriter(n.children[0]))
	}
	return func(dst []byte) ([]byte, error) {
		if r.skipIfBelow(n, n.present) {
			return append(dst, "null"...), nil
		}
		return write(dst)
	}
}

func (r *Reader) scalarWriter(n *node, show codec.Formatter) jsonWriter {
	t, parse := scalarOf(n.element)
	read, value := r.scalarReader(r.leaf(n), parse), train.NewVector(t)
	return func(dst []byte) ([]byte, error) {
		value.Reset()
		if err := read(value); err != nil {
			return dst, err
		}
		dst = show(dst, value, 0)
		return dst, r.checkSize(len(dst))
	}
}

func (r *Reader) structureWriter(n *node) jsonWriter {
	keys, writers := make([][]byte, len(n.children)), make([]jsonWriter, len(n.children))
	for i, field := range n.children {
		keys[i], writers[i] = appendKey(nil, i == 0, field.name), r.jsonWriterOf(field)
	}
	return func(dst []byte) (_ []byte, err error) {
		for i, write := range writers {
			if dst, err = write(append(dst, keys[i]...)); err != nil {
				return dst, err
			}
		}
		return append(dst, '}'), nil
	}
}

// appendKey appends what comes before a value of an object.
func appendKey(dst []byte, isFirst bool, name string) []byte {
	if isFirst {
		dst = append(dst, '{')
	} else {
		dst = append(dst, ',')
	}
	return append(jsontext.AppendQuoted(dst, []byte(name)), ':')
}

func (r *Reader) itemsWriter(n *node, opening, closing byte, write jsonWriter) jsonWriter {
	return func(dst []byte) (_ []byte, err error) {
		dst = append(dst, opening)
		for more := r.hasItems(n); more; {
			if dst, err = write(dst); err == nil {
				err = r.checkSize(len(dst))
			}
			if err != nil {
				return dst, err
			}
			if more = r.hasMoreItems(n); more {
				dst = append(dst, ',')
			}
		}
		return append(dst, closing), nil
	}
}

// entryWriter writes a key and a value of a map. A key that is not a string is put in quotes.
func (r *Reader) entryWriter(entry *node) jsonWriter {
	writeKey, writeValue := r.jsonWriterOf(entry.children[0]), r.jsonWriterOf(entry.children[1])
	var key []byte
	return func(dst []byte) (_ []byte, err error) {
		if key, err = writeKey(key[:0]); err != nil {
			return dst, err
		}
		if key[0] == '"' {
			dst = append(dst, key...)
		} else {
			dst = jsontext.AppendQuoted(dst, key)
		}
		return writeValue(append(dst, ':'))
	}
}

// describe gives a leaf's value as JSON, or its bytes if it is no value of the leaf's own type.
func describe(n *node, raw []byte) []byte {
	t, parse := scalarOf(n.element)
	value := train.NewVector(t)
	if parse(value, raw) != nil {
		value = train.NewVector(types.Bytea.Type())
		value.AppendText(raw)
	}
	return codec.Style{}.JSONFormatter(value.Type, nil)(nil, value, 0)
}
