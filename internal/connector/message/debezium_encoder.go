package message

import (
	"context"
	"strconv"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// debeziumEncoder writes a change event for each change. An event depends on its commit alone, so it is the same on a retry.
type debeziumEncoder struct {
	contentType string
	key         *partEncoder // nil if the sink has no key
	write       valueWriter
	image       *datum.Row
	sink, table string
	tree        datum.Tree
	buffer      []byte
}

// eventShape has the fields that encode adds, in the same order.
func eventShape(image *datum.Shape) *datum.Shape {
	text, long := types.Text.Type(), types.Int8.Type()
	return &datum.Shape{Name: "Envelope", Fields: []datum.Field{
		{Name: "before", Record: image},
		{Name: "after", Record: image},
		{Name: "source", NotNull: true, Record: &datum.Shape{Name: "Source", Fields: []datum.Field{
			{Name: "connector", Type: text, NotNull: true}, {Name: "name", Type: text, NotNull: true}, {Name: "ts_ms", Type: long, NotNull: true},
			{Name: "snapshot", Type: text}, {Name: "table", Type: text}, {Name: "position", Type: long},
		}}},
		{Name: "op", Type: text, NotNull: true},
		{Name: "ts_ms", Type: long},
	}}
}

func newDebeziumEncoder(f *messageFormat, p part) (_ Encoder, err error) {
	if err := checkDebeziumFormat(f); err != nil {
		return nil, err
	}
	e, image := &debeziumEncoder{contentType: f.contentType, sink: p.spec.Name}, p.shape()
	if p.spec.Relation != nil {
		e.table = p.spec.Relation.Name
	}
	if f.language != nil {
		e.write, err = f.language.newWriter(p, eventShape(image))
	} else {
		e.write, err = newConnectJSONWriter(p, eventShape(image))
	}
	if err == nil {
		e.key, err = newKeyEncoder(f, p)
	}
	if err != nil {
		return nil, err
	}
	e.image = datum.NewRow(image)
	return e, nil
}

func newConnectJSONWriter(p part, shape *datum.Shape) (valueWriter, error) {
	framer, err := newJSONFramer(p, shape)
	return func(ctx context.Context, dst []byte, v datum.Value) (_ []byte, err error) {
		if framer != nil {
			if dst, err = framer.appendHeader(ctx, dst); err != nil {
				return dst, err
			}
		}
		return v.AppendJSON(dst, datum.ForConnect)
	}, err
}

func (e *debeziumEncoder) ContentType() string { return e.contentType }

const noRow = -1

func (e *debeziumEncoder) Encode(ctx context.Context, chunk *driver.Chunk, send func(key, value []byte, row int) error) error {
	for row := 0; row < chunk.Len; row++ {
		op, before, after := "c", noRow, row
		switch change := chunk.Op(row); {
		case change == format.UpdateBefore:
			op, before, after = "u", row, row+1
			row++
		case change == format.UpdateAfter:
			op = "u"
		case change == format.Delete:
			op, before, after = "d", row, noRow
		case chunk.Initial:
			op = "r"
		}
		key, err := e.key.encode(ctx, chunk.Rows, row)
		if err == nil {
			err = e.encode(ctx, chunk, op, before, after)
		}
		if err == nil {
			err = send(key, e.buffer, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// encode puts one event in the buffer.
func (e *debeziumEncoder) encode(ctx context.Context, chunk *driver.Chunk, op string, before, after int) (err error) {
	t := &e.tree
	keep := func(text string) []byte { return t.Keep(append(t.Spare(), text...)) }
	text := func(name, value string) {
		t.Name(keep(name))
		t.Add(datum.Node{Kind: datum.String, Bytes: keep(value)})
	}
	number := func(name string, value int64) {
		t.Name(keep(name))
		t.Add(datum.Node{Kind: datum.Int, Int: value})
	}
	image := func(name string, row int) {
		if t.Name(keep(name)); row == noRow {
			t.Add(datum.Node{})
		} else {
			e.image.Add(t, chunk.Rows, row)
		}
	}
	millis := (chunk.Time - datetime.UnixEpoch) / datetime.Millisecond

	t.ResetForRow()
	t.Open(datum.Record)
	image("before", before)
	image("after", after)
	t.Name(keep("source"))
	t.Open(datum.Record)
	text("connector", "aurora-sql")
	text("name", e.sink)
	number("ts_ms", millis)
	text("snapshot", strconv.FormatBool(chunk.Initial))
	text("table", e.table)
	number("position", chunk.Position)
	t.Close()
	text("op", op)
	number("ts_ms", millis)
	if t.Close(); t.Err() != nil {
		return t.Err()
	}
	e.buffer, err = e.write(ctx, e.buffer[:0], t.Value())
	return err
}
