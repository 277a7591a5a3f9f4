package sink

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// upserter writes the rows of a sink that has a key. Of those that it holds it sends only the last for each key, and each
// statement takes many, as an array of text for each column.
type upserter struct {
	statements
	formatters []codec.Formatter

	rows *train.Train
	keys *keys.Table
	last []change // by the id of its key
	ids  []int32  // scratch

	admitsNulls bool // admitNullKeys has been tried
}

// change is one of the rows that an upserter holds.
type change struct {
	row     int32
	removes bool
}

func newUpserter(ctx context.Context, t *target) (*upserter, error) {
	columns, _, err := t.columns(ctx)
	u := &upserter{statements: statements{t, columns}}
	u.formatters = lists.Map(t.spec.Columns, func(c format.Column) codec.Formatter { return codec.TextFormatter(c.Type, t.spec.Zone) })
	u.empty()
	return u, err
}

// empty lets go of the rows. It keeps no memory, so an idle sink has none.
func (u *upserter) empty() {
	all := format.Types(u.spec.Columns)
	u.rows, u.last = train.New(all), nil
	u.keys = keys.NewTable(lists.Map(u.spec.Key, func(i int) types.Type { return all[i] }))
}

func (u *upserter) add(chunk *driver.Chunk) {
	u.ids = u.keys.Insert(u.ids[:0], chunk.Train, u.spec.Key)
	for row, id := range u.ids {
		if int(id) == len(u.last) {
			u.last = append(u.last, change{})
		}
		u.last[id] = change{int32(u.rows.Len + row), chunk.Op(row).Removes()}
	}
	u.rows.AppendRange(chunk.Train, 0, chunk.Len)
}

func (u *upserter) size() int { return u.rows.Footprint() + u.keys.Bytes() }

func (u *upserter) flush(ctx context.Context) (sent int, _ error) {
	defer u.empty()
	// Deletions come first, since they may make way for a row in another of the table's unique indexes.
	for _, removes := range []bool{true, false} {
		groups := u.group(removes)
		for _, nulls := range slices.Sorted(maps.Keys(groups)) {
			if !removes && nulls.any() && !u.admitsNulls {
				if err := u.admitNullKeys(ctx); err != nil {
					return sent, err
				}
				u.admitsNulls = true
			}
			sql, columns := u.upsert(nulls), u.allColumns()
			if removes {
				sql, columns = u.delete(nulls), u.spec.Key
			}
			bytes, err := u.send(ctx, sql, columns, *groups[nulls])
			if sent += bytes; err != nil {
				return sent, err
			}
		}
	}
	return sent, nil
}

// group lists the deletions, or the other rows, by which columns of their keys are NULL.
func (u *upserter) group(removes bool) map[nullPattern]*[]int32 {
	groups, pattern := map[nullPattern]*[]int32{}, make([]byte, len(u.spec.Key))
	for _, c := range u.last {
		if c.removes != removes {
			continue
		}
		for i, column := range u.spec.Key {
			if pattern[i] = hasValue; u.rows.Columns[column].IsNull(int(c.row)) {
				pattern[i] = isNull
			}
		}
		rows := groups[nullPattern(pattern)]
		if rows == nil {
			rows = new([]int32)
			groups[nullPattern(pattern)] = rows
		}
		*rows = append(*rows, c.row)
	}
	return groups
}

func (u *upserter) send(ctx context.Context, sql string, columns []int, rows []int32) (sent int, _ error) {
	const binaryFormat = 1
	arrays := make([][]byte, len(columns))
	for i, column := range columns {
		arrays[i] = textArray(u.rows.Columns[column], rows, u.formatters[column])
		sent += len(arrays[i])
	}
	oids := slices.Repeat([]uint32{types.Text.Array().OID()}, len(arrays))
	_, err := u.conn.ExecParams(ctx, sql, arrays, oids, []int16{binaryFormat}, nil).Close()
	return sent, connect.Error(err)
}

// textArray writes some rows of a column as a text[] in the binary format, which needs no quoting.
func textArray(values *train.Vector, rows []int32, appendText codec.Formatter) (array []byte) {
	const dimensions, mayHaveNulls, lowerBound, null = 1, 1, 1, 1<<32 - 1
	for _, word := range []uint32{dimensions, mayHaveNulls, types.Text.OID(), uint32(len(rows)), lowerBound} {
		array = binary.BigEndian.AppendUint32(array, word)
	}
	for _, row := range rows {
		if array = binary.BigEndian.AppendUint32(array, null); !values.IsNull(int(row)) {
			start := len(array)
			array = appendText(array, values, int(row))
			binary.BigEndian.PutUint32(array[start-4:], uint32(len(array)-start))
		}
	}
	return array
}
