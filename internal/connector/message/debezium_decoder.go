package message

import (
	"context"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/debezium"
)

// debeziumDecoder reads Debezium's change events.
type debeziumDecoder struct {
	value, key *eventReader
	target     datum.Target
	keyColumns []int // none with AS SELECT
	filler     *datum.Filler
	unchanged  []int
}

func newDebeziumDecoder(f *messageFormat, p part) (Decoder, error) {
	target, err := p.target()
	switch {
	case err != nil:
		return nil, err
	case p.isWhole && p.spec.Options.Has(decimalEncodingOption.Name):
		return nil, driver.InvalidOption(decimalEncodingOption.Name, "does not apply to a source with AS SELECT")
	case !p.isWhole && len(p.spec.Key) == 0:
		return nil, driver.InvalidOption("envelope", "needs a table with a primary key")
	}
	d := &debeziumDecoder{target: target, filler: datum.NewFiller(target)}
	if d.value, err = newEventReader(f, p); err == nil && !p.isWhole {
		d.keyColumns = p.spec.Key
		d.key, err = newEventReader(f, p.key())
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func notAnEvent(problem string, args ...any) error {
	return sqlerr.New(sqlerr.DataException, "message is not a change event of Debezium: "+problem, args...)
}

func (d *debeziumDecoder) Decode(ctx context.Context, key, value []byte, into *format.Rows) error {
	if value == nil { // it follows a delete, only so that the topic can be compacted
		return nil
	}
	event, err := d.value.read(ctx, value)
	if err != nil || event.Kind() == datum.Null {
		return err
	}
	op := event.Field("op")
	if op.Kind() != datum.String && op.Kind() != datum.Enum {
		return notAnEvent("it has no field op")
	}
	first, before, after := into.Len, event.Field("before"), event.Field("after")
	switch string(op[0].Bytes) {
	case "c", "r":
		err = d.put(after, format.Insert, into)
	case "u":
		if _, err = d.remove(d.value, before, format.UpdateBefore, into); err == nil {
			err = d.put(after, format.UpdateAfter, into)
		}
	case "d":
		err = d.delete(ctx, key, before, into)
	case "t":
		for _, column := range into.Columns {
			column.AppendNull()
		}
		into.SetOp(into.Len, format.Truncate)
		into.Len++
	case "m": // a message of logical decoding, which changes no row
	default:
		err = notAnEvent(`its op is "%.20s"`, op[0].Bytes)
	}
	if err != nil {
		into.Truncate(first)
	}
	return err
}

var errUnavailable = sqlerr.New(sqlerr.DataException, "Debezium has left out a large value that did not change").
	WithDetail("The old value can be kept only in an update that keeps its key, and without AS SELECT.").
	WithHint("Run ALTER TABLE ... REPLICA IDENTITY FULL on the table upstream.")

// put appends the row as it is after the change.
func (d *debeziumDecoder) put(image datum.Value, op format.Op, into *format.Rows) error {
	if image.Kind() != datum.Record {
		return notAnEvent("it has no row in the field after")
	}
	fields, err := d.filler.Match(image)
	if err != nil {
		return err
	}
	for member := range image.Members() {
		if d.target.Whole && debezium.IsUnavailable(member) {
			return format.InField(errUnavailable, string(member[0].Name))
		}
	}
	d.unchanged = d.unchanged[:0]
	for i, field := range fields {
		if d.target.Whole || !debezium.IsUnavailable(field) {
			continue
		}
		if op != format.UpdateAfter || slices.Contains(d.keyColumns, i) {
			return format.InField(errUnavailable, d.target.Columns[i].Name)
		}
		fields[i], d.unchanged = null, append(d.unchanged, i)
	}
	if err := d.append(d.value, fields, op, into); err != nil {
		return err
	}
	for _, column := range d.unchanged {
		into.Unchanged[column].Add(into.Len - 1)
	}
	return nil
}

var null = datum.Value{{}}

// remove appends the removal of a row, if an image has the whole of its key. What else that has may be mere filling.
func (d *debeziumDecoder) remove(from *eventReader, image datum.Value, op format.Op, into *format.Rows) (found bool, err error) {
	if image.Kind() != datum.Record {
		return false, nil
	}
	fields, err := d.filler.Match(image)
	if err != nil {
		return false, err
	}
	for i, field := range fields {
		switch {
		case d.target.Whole:
		case !slices.Contains(d.keyColumns, i):
			fields[i] = null
		case field.Kind() == datum.Null:
			return false, nil
		}
	}
	return true, d.append(from, fields, op, into)
}

var errNoIdentity = sqlerr.New(sqlerr.NotNullViolation, "message does not say which row to delete").
	WithHint("The table's primary key must be that of the table upstream, or that table must have REPLICA IDENTITY FULL.")

func (d *debeziumDecoder) delete(ctx context.Context, key []byte, before datum.Value, into *format.Rows) error {
	found, err := d.remove(d.value, before, format.Delete, into)
	switch {
	case found || err != nil:
		return err
	case d.key == nil || key == nil:
		return errNoIdentity
	}
	image, err := d.key.read(ctx, key)
	if err == nil {
		found, err = d.remove(d.key, image, format.Delete, into)
	}
	if err == nil && !found {
		return errNoIdentity
	}
	return err
}

func (d *debeziumDecoder) append(from *eventReader, fields []datum.Value, op format.Op, into *format.Rows) error {
	for i, field := range fields {
		if column := d.target.Columns[i]; from.inference != nil && !d.target.Whole {
			if err := from.inference.Apply(&from.tree, field, column.Type); err != nil {
				return format.InField(err, column.Name)
			}
		}
	}
	if err := d.filler.AppendFields(fields, into); err != nil {
		return err
	}
	if op != format.Insert {
		into.SetOp(into.Len-1, op)
	}
	return nil
}
