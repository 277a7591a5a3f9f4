package builtin

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// RowIDs numbers the rows whose ctid a transaction has asked for. A row is known by its table and its primary key.
type RowIDs interface {
	// ID gives the same number whenever it is asked about the same row.
	ID(table, key []byte) (int64, error)
	// Key is the inverse of ID, for the numbers that it has given to a table's rows.
	Key(table []byte, id int64) (key string, ok bool)
}

// SQL cannot call these. Each first takes a text that identifies a table, and a key is a record.
const (
	RowIDName  = "CTID"
	RowKeyName = "CTID_KEY"
)

var errUnknownRowID = sqlerr.New(sqlerr.InvalidParameterValue, "this transaction has read no row of the table with that ctid").
	WithHint("A ctid lasts only as long as the transaction that reads it. Name the row by its primary key.")

func rowIDFunctions() []function {
	return []function{
		def(RowIDName, types.TID, kernel(rowID), text, types.Record).inSession(),
		def(RowKeyName, types.Record, kernel(rowKey), text, types.TID).inSession(),
	}
}

func rowID(c *Call) {
	ids := c.env.Session.RowIDs()
	eachRow(c, func(row int) (int64, error) { return ids.ID(c.args[0].TextAt(row), c.args[1].TextAt(row)) })
}

func rowKey(c *Call) {
	ids := c.env.Session.RowIDs()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		key, ok := ids.Key(c.args[0].TextAt(row), c.args[1].IntAt(row))
		if !ok {
			return nil, errUnknownRowID
		}
		return append(dst, key...), nil
	})
}
