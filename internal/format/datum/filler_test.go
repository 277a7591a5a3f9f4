package datum_test

import (
	"testing"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/value/datetime"
)

func fill(t *testing.T, target datum.Target, add func(*datum.Tree)) string {
	var tree datum.Tree
	tree.Reset(0)
	add(&tree)
	return formattest.Outcome(t, target.Columns, func(into *format.Rows) error { return datum.NewFiller(target).Append(tree.Value(), into) })
}

func TestFieldsFindTheirColumns(t *testing.T) {
	for _, c := range []struct{ columns, record, want string }{
		{"id int4", `{"id": 1, "ID": 2}`, "1"},
		{"id int4", `{"ID": 2, "id": 1}`, "1"},
		{"ab int4, AB int4, n int4", `{"Ab": 1, "n": 2}`, "absent|absent|2"},
		{"1st-try int4", `{"_1ST_try": 1}`, "1"},
		{"a-b int4, a_b int4", `{"a_b": 1}`, "absent|1"},
		{"a-b int4, a+b int4", `{"a_b": 1}`, "42703 ...no field matches"},
		{"n int4", `7`, "7"},
		{"m int4, n int4", `7`, "42804 ...not a record"},
	} {
		got := fill(t, datum.Target{Columns: formattest.Columns(c.columns)}, func(tree *datum.Tree) { tree.AddJSON([]byte(c.record)) })
		datumtest.Expect(t, got, c.want)
	}
}

func TestTimesFollowTheSettings(t *testing.T) {
	settings := format.Settings{Zone: datetime.FixedZone(2 * datetime.Hour), TimestampUnit: "milliseconds"}
	for _, c := range []struct {
		node         datum.Node
		column, want string
	}{
		{datum.Node{Kind: datum.Int, Int: 1500}, "timestamptz", "1970-01-01 00:00:01.5+00"},
		{datum.Node{Kind: datum.Timestamp}, "timestamptz", "1969-12-31 22:00:00+00"},
		{datum.Node{Kind: datum.Timestamptz}, "timestamp", "1970-01-01 00:00:00"},
		{datum.Node{Kind: datum.Date, Int: 1}, "timestamptz", "1970-01-01 22:00:00+00"},
		{datum.Node{Kind: datum.Timestamptz, Int: -1e11}, "timestamp", "1200-02-15 14:13:20 BC"},
		{datum.Node{Kind: datum.Timestamptz, Int: -1e11}, "text", "1200-02-15T14:13:20Z BC"},
	} {
		got := fill(t, datum.Target{Columns: formattest.Columns("v " + c.column), Settings: settings}, func(tree *datum.Tree) { tree.Add(c.node) })
		datumtest.Expect(t, got, c.want)
	}
}
