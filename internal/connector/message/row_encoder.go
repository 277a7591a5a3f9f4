package message

import (
	"context"
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/train"
)

// rowEncoder writes a message for each row. With a key, and no column to say so, a row that is removed is a tombstone.
type rowEncoder struct {
	contentType   string
	key, value    *partEncoder // the first is nil if the sink has no key
	hasTombstones bool
}

const diffColumn = "_diff"

func newRowEncoder(f *messageFormat, p part) (_ Encoder, err error) {
	spec := p.spec
	hasDiff := slices.ContainsFunc(spec.Columns, func(column format.Column) bool { return column.Name == diffColumn }) &&
		(spec.Relation == nil || len(spec.Columns) > len(spec.Relation.Columns))
	e := &rowEncoder{contentType: f.contentType, hasTombstones: len(spec.Key) > 0 && !hasDiff}
	if e.value, err = newPartEncoder(f, p.only(f.valueColumns(spec)), f.valueColumns(spec)); err != nil {
		return nil, err
	}
	if e.key, err = newKeyEncoder(f, p); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *rowEncoder) ContentType() string { return e.contentType }

func (e *rowEncoder) Encode(ctx context.Context, chunk *driver.Chunk, send func(key, value []byte, row int) error) error {
	for row := range chunk.Len {
		var value []byte
		key, err := e.key.encode(ctx, chunk.Rows, row)
		if err == nil && (!e.hasTombstones || !chunk.Op(row).Removes()) {
			value, err = e.value.encode(ctx, chunk.Rows, row)
		}
		if err == nil {
			err = send(key, value, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// partEncoder writes some of the columns of a row.
type partEncoder struct {
	encoder format.Encoder
	columns []int
	view    format.Rows
	buffer  []byte // never nil, which would mean that the part is missing
}

func newPartEncoder(f *messageFormat, p part, columns []int) (*partEncoder, error) {
	encoder, err := f.encoder(p)
	view := format.Rows{Train: &train.Train{Columns: make([]*train.Vector, len(columns))}}
	return &partEncoder{encoder: encoder, columns: columns, view: view, buffer: []byte{}}, err
}

// newKeyEncoder takes the part for the value. It gives nil if the sink has no key.
func newKeyEncoder(f *messageFormat, p part) (*partEncoder, error) {
	if len(p.spec.Key) == 0 {
		return nil, nil
	}
	return newPartEncoder(f, p.key(), p.spec.Key)
}

// encode gives bytes that are valid until the next call, or nil if there is no such part.
func (e *partEncoder) encode(ctx context.Context, rows *format.Rows, row int) ([]byte, error) {
	if e == nil {
		return nil, nil
	}
	for i, column := range e.columns {
		e.view.Columns[i] = rows.Columns[column]
	}
	e.view.Len = rows.Len
	encoded, err := e.encoder.Append(ctx, e.buffer[:0], &e.view, row)
	if err == nil {
		e.buffer = encoded
	}
	return encoded, err
}
