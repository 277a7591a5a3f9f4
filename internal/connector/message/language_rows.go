package message

import (
	"context"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/registry"
)

func (p part) target() (datum.Target, error) {
	settings, err := p.settings()
	return datum.Target{Columns: p.columns, Settings: settings, Whole: p.isWhole}, err
}

func (l *language) newDecoder(p part) (format.Decoder, error) {
	if !p.hasSchema() {
		return newJSONDecoder(p)
	}
	target, err := p.target()
	if err != nil {
		return nil, err
	}
	read, err := l.newReader(p)
	if err != nil {
		return nil, err
	}
	filler, tree := datum.NewFiller(target), new(datum.Tree)
	return orUnframed(p, func(ctx context.Context, message []byte, into *format.Rows) error {
		tree.Reset(len(message))
		if err := read(ctx, message, tree); err != nil {
			return err
		}
		return filler.Append(tree.Value(), into)
	})
}

func (l *language) newEncoder(p part) (format.Encoder, error) {
	if !p.hasSchema() {
		return newJSONEncoder(p), nil
	}
	shape := p.shape()
	write, err := l.newWriter(p, shape)
	record, tree := datum.NewRow(shape), new(datum.Tree)
	return encoderFunc(func(ctx context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
		tree.ResetForRow()
		if record.Add(tree, rows, row); tree.Err() != nil {
			return dst, tree.Err()
		}
		return write(ctx, dst, tree.Value())
	}), err
}

// shape has a name that outlasts the renaming of a relation, since Avro's schemas are compatible only if their names are equal.
func (p part) shape() *datum.Shape {
	if p.isKey {
		return datum.ShapeOf("Key", p.columns)
	}
	return datum.ShapeOf("Value", p.columns)
}

type encoderFunc func(ctx context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error)

func (f encoderFunc) Append(ctx context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
	return f(ctx, dst, rows, row)
}

// orUnframed reads a key that names no schema as JSON or text, since many producers use the registry only for values.
func orUnframed(p part, framed decoderFunc) (format.Decoder, error) {
	if !p.isKey || !p.spec.Options.Has(registryOption) {
		return framed, nil
	}
	plain, err := newJSONDecoder(p)
	return decoderFunc(func(ctx context.Context, key []byte, into *format.Rows) error {
		if registry.IsFramed(key) {
			return framed(ctx, key, into)
		}
		return plain.Decode(ctx, key, into)
	}), err
}
