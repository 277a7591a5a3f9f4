package parquet

import (
	"slices"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
)

// BadRow is a row with a value that its column cannot take.
type BadRow struct {
	// JSON has the fields that were read, as an object. Of a bad field it has the scalar that did not fit, if one is to blame.
	JSON  []byte
	Cause error
}

func (b *BadRow) Error() string { return b.Cause.Error() }

func (b *BadRow) Unwrap() error { return b.Cause }

// fault is one value that did not fit.
type fault struct {
	column int
	value  []byte // as JSON, or nil
	cause  error
}

func (r *Reader) badRow(row int) *BadRow {
	faults := r.faults[row]
	var text []byte
	for i, column := range r.Columns {
		if slices.Contains(r.absent, i) {
			continue
		}
		text = appendKey(text, text == nil, column.Name)
		if at := slices.IndexFunc(faults, func(f fault) bool { return f.column == i }); at >= 0 && faults[at].value != nil {
			text = append(text, faults[at].value...)
		} else {
			text = codec.Style{}.JSONFormatter(column.Type, r.Zone)(text, r.decoded.Columns[i], row)
		}
	}
	return &BadRow{append(text, '}'), format.InField(faults[0].cause, r.Columns[faults[0].column].Name)}
}
