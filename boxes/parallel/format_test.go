package parallel

import (
	"fmt"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A checkpoint has each key's state in one shard. If a release sent the key to another, it would start again
// from nothing there, so these values must never change.
func TestKeysStayInTheirShards(t *testing.T) {
	for _, c := range []struct {
		kind       types.Kind
		form, want string
	}{
		{types.Int8, "%d", "3213131221320301"},
		{types.Float8, "%d.5", "1031232110033322"},
		{types.Numeric, "%d.50", "3001203021230132"},
		{types.Numeric, "1234567890123456789012%d", "1233230221122023"},
		{types.Interval, "%d days 1 hour", "2331103103101320"},
		{types.Text, "key %d", "2031001231100033"},
		{types.Text, "%300d", "0320231330013333"},
		{types.Bpchar, "%d ", "3320231101100112"},
		{types.JSONB, `{"a": [%d, "b", null]}`, "0233131000203210"},
		{types.Int4.Array(), "{%d,NULL}", "1221113221320200"},
	} {
		const count = 16
		node := divisible(&graph.Aggregate{Keys: []int{0, 1}}, false, graph.Column{Type: c.kind.Type()}, valueColumn)
		node.Inputs[0].Box.Schema.Columns = node.Schema.Columns
		box := newSharded(t, node, &recorder{}, defaultLimits)
		succeed(t, box.split())
		b := newBatch(node.Schema.Types())
		for i := range count {
			key, err := codec.Parse(c.kind.Type(), fmt.Sprintf(c.form, i), nil)
			succeed(t, err)
			b.rows.AppendValues(key, train.Value{Type: valueColumn.Type, Null: i%2 == 0})
		}
		box.assignRows(b)
		var got [count]byte
		for shard, rows := range b.rowsOf {
			for _, row := range rows {
				got[row] = '0' + byte(shard)
			}
		}
		if string(got[:]) != c.want {
			t.Errorf("keys such as %s are in shards %s, want %s", c.form, got, c.want)
		}
	}
}
