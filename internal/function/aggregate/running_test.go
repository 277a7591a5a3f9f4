package aggregate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// samples has ties, extremes, and values that would leave a trace in a careless sum.
var samples = map[types.Kind]string{
	types.Bool:        "t|f",
	types.Int2:        "0|1|-3|32767|-32768",
	types.Int4:        "0|1|6|-3|2147483647",
	types.Int8:        "0|1|-3|9223372036854775807|-9223372036854775808",
	types.OID:         "0|1|4294967295",
	types.Float4:      "0|1|2.5|-3|NaN",
	types.Float8:      "0|-0|1|2.5|-3|7|1e20|NaN|Infinity",
	types.Numeric:     "0|1|1.0|1.00|-2.5|0.00000000000000000000001|1e30|NaN|Infinity|-Infinity",
	types.Text:        "|a|b|ab",
	types.Date:        "2020-01-01|1999-12-31|infinity",
	types.Timestamp:   "2020-01-01|1999-12-31",
	types.Timestamptz: "2020-01-01 00:00Z|1999-12-31 00:00Z",
	types.Interval:    "1 day|24 hours|1 mon|-3 s|0",
	types.Time:        "00:00|10:30|24:00",
	types.Bpchar:      "|a|a |b",
	types.Bytea:       `|a|\x00`,
	types.Inet:        "192.0.2.1|192.0.2.1/24|10.0.0.0/8|2001:db8::1",
	types.TID:         "(0,1)|(0,2)|(7,1)",
	types.JSON:        `1|"a"|[1, 2]`,
	types.JSONB:       `1|1.0|[]|null|{"a": 1}|{"a": 1.0}`,
}

var fractions = map[types.Kind]string{types.Float8: "0|0.1|0.5|0.9|1|2", types.Float8.Array(): "{}|{0.75,NULL,0.2}"}

func drawValue(t *rapid.T, kind types.Kind) train.Value {
	if rapid.IntRange(0, 7).Draw(t, "null") == 5 {
		return train.Null(kind.Type())
	}
	if kind.IsArray() {
		elements := train.NewVector(kind.Element().Type())
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			elements.AppendValue(drawValue(t, kind.Element()))
		}
		return train.Value{Type: kind.Type(), Text: string(array.Pack(nil, elements))}
	}
	return drawSample(t, kind, samples[kind])
}

func drawSample(t *rapid.T, kind types.Kind, choices string) train.Value {
	text := rapid.SampledFrom(strings.Split(choices, "|")).Draw(t, "value")
	value, err := codec.Parse(kind.Type(), text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// drawCall draws a call over its arguments, a sort key and a filter, and the types of those columns.
func drawCall(t *rapid.T, name string) (call graph.AggregateCall, input []types.Type) {
	call = graph.AggregateCall{Name: name, Filter: graph.None}
	for i, kind := range rapid.SampledFrom(functions[name]).Draw(t, "form").args {
		switch element := rapid.SampledFrom(slices.Sorted(maps.Keys(samples))).Draw(t, "kind"); {
		case kind == builtin.AnyArray || kind == builtin.AnyKind && rapid.Bool().Draw(t, "array"):
			kind = element.Array()
		case kind == builtin.AnyKind || kind == builtin.AnyElement:
			kind = element
		case kind == types.Enum: // it has no values without a definition, and shares the accumulators of text
			kind = types.Text
		}
		call.Args, input = append(call.Args, i), append(input, kind.Type())
	}
	signature, err := Resolve(name, input)
	if err != nil {
		t.Fatal(err)
	}
	call.Type, call.Distinct = signature.Result, len(input) > 0 && rapid.Bool().Draw(t, "distinct")
	if rapid.Bool().Draw(t, "ordered") {
		call.Order = []graph.SortKey{{Column: len(input), Descending: rapid.Bool().Draw(t, "descending")}}
		if call.Distinct {
			call.Order[0].Column = 0
		}
	}
	if IsOrderedSet(name) {
		call.Distinct, call.Order = false, []graph.SortKey{{Column: len(input) - 1, Descending: rapid.Bool().Draw(t, "reversed")}}
	}
	if rapid.Bool().Draw(t, "filtered") {
		call.Filter = len(input) + 1
	}
	return call, append(input, types.Int2.Type(), types.Bool.Type())
}

// drawDirect draws the direct argument, if the function has one. A zero value stands for any other.
func drawDirect(t *rapid.T, name string, input []types.Type) []train.Value {
	if name == "approx_percentile" {
		return []train.Value{{}, drawSample(t, types.Float8, "0|0.3|0.5|1|2")}
	}
	if !strings.HasPrefix(name, "percentile") {
		return nil
	}
	return []train.Value{drawSample(t, input[0].Kind, fractions[input[0].Kind])}
}

func drawRow(t *rapid.T, input []types.Type, direct []train.Value) (values []train.Value) {
	for _, column := range input {
		values = append(values, drawValue(t, column.Kind))
	}
	for i, value := range direct {
		if value.Type.Kind != types.Unknown {
			values[i] = value
		}
	}
	return values
}

type slotRow struct {
	slot   int32
	values []train.Value
}

// TestRunningMatchesRecomputation holds every function to a Set that is given only the present rows,
// and to a copy that is saved and restored on the way.
func TestRunningMatchesRecomputation(t *testing.T) {
	for name, forms := range functions {
		if !forms[0].has(needsTime) {
			t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkRunning(t, name) }))
		}
	}
}

func checkRunning(t *rapid.T, name string) {
	call, input := drawCall(t, name)
	retracts := rapid.IntRange(0, 3).Draw(t, "retracts") < 3
	build := func() *Running {
		running, err := NewRunning([]graph.AggregateCall{call}, input, retracts)
		if err != nil {
			t.Fatal(err)
		}
		running.Extend(2)
		return running
	}
	running, restored, fixed := build(), build(), drawDirect(t, name, input)
	var present []slotRow
	for range 6 {
		changes := train.New(input)
		var rows, slots []int32
		for i := range rapid.Int32Range(0, 8).Draw(t, "changes") {
			row, diff := slotRow{slot: rapid.Int32Range(0, 1).Draw(t, "slot")}, int8(1)
			if retracts && len(present) > 0 && rapid.IntRange(0, 2).Draw(t, "retract") == 1 {
				row, diff = rapid.SampledFrom(present).Draw(t, "row"), -1
				present = withoutEarliest(present, row, call)
			} else {
				row.values = drawRow(t, input, fixed)
				present = append(present, row)
			}
			changes.AppendValues(row.values...)
			changes.Diffs, rows, slots = append(changes.Diffs, diff), append(rows, i), append(slots, row.slot)
		}
		running.Add(changes, rows, slots)
		compareWithSet(t, running, call, input, present)

		if restored.Add(changes, rows, slots); rapid.Bool().Draw(t, "restores") {
			saved := restored
			restored = build()
			transfer(t, func(a *state.Archive) { saved.Archive(a, a.IDs(2, nil)) }, func(a *state.Archive) { restored.Archive(a, a.IDs(0, nil)) })
		}
		for slot := range int32(2) {
			expectSameResult(t, call, running, slot, restored, slot)
		}
	}
}

// withoutEarliest removes the first row that a call cannot tell from the given one.
func withoutEarliest(present []slotRow, row slotRow, call graph.AggregateCall) []slotRow {
	_, read := arguments{call, make([]types.Type, len(row.values))}.narrow()
	if call.Filter != graph.None {
		read = append(read, call.Filter)
	}
	at := slices.IndexFunc(present, func(other slotRow) bool {
		return other.slot == row.slot && !slices.ContainsFunc(read, func(i int) bool { return !other.values[i].Identical(row.values[i]) })
	})
	return slices.Delete(slices.Clone(present), at, at+1)
}

func compareWithSet(t *rapid.T, running *Running, call graph.AggregateCall, input []types.Type, present []slotRow) {
	set, err := New([]graph.AggregateCall{call}, input)
	if err != nil {
		t.Fatal(err)
	}
	slots, rows := []int32{set.Alloc(), set.Alloc()}, train.New(input)
	for i, row := range present {
		rows.AppendValues(row.values...)
		set.AddRow(row.slot, rows, i)
	}
	for _, slot := range slots {
		got, want := train.NewVector(call.Type), train.NewVector(call.Type)
		gotText := describe(got, running.Results([]int32{slot}, []*train.Vector{got}))
		wantText := describe(want, set.Results([]int32{slot}, []*train.Vector{want}))
		if gotText == wantText || call.Type.Layout() == types.Floats && (nearlyEqual(gotText, wantText) || cancels(present, slot)) {
			continue
		}
		// Which of several spellings stands for them all is open.
		spelled := 0
		if IsOrderedSet(call.Name) {
			spelled = call.Order[0].Column
		}
		if hasTwoSpellings(present, slot, spelled) && (call.Distinct || !got.IsNull(0) && !want.IsNull(0) && keys.CompareValues(got, 0, want, 0) == 0) {
			continue
		}
		t.Fatalf("%+v in slot %d: got %s, want %s", call, slot, gotText, wantText)
	}
}

var utc, _ = datetime.LoadZone("UTC")

func describe(result *train.Vector, failures []Failure) string {
	if len(failures) > 0 {
		return string(sqlerr.From(failures[0].Err).Code)
	}
	return codec.Format(result.Value(0), utc)
}

// cancels reports whether a slot still has a float so large that the order of adding decides.
func cancels(present []slotRow, slot int32) bool {
	return slices.ContainsFunc(present, func(row slotRow) bool {
		return row.slot == slot && slices.ContainsFunc(row.values, func(v train.Value) bool { return v.Float == 1e20 })
	})
}

func hasTwoSpellings(present []slotRow, slot int32, arg int) bool {
	column := train.NewVector(present[0].values[arg].Type)
	for _, row := range present {
		if row.slot == slot && !row.values[arg].Null {
			column.AppendValue(row.values[arg])
		}
	}
	for i := range column.Len() {
		for j := range i {
			if keys.CompareValues(column, i, column, j) == 0 && !column.Value(i).Identical(column.Value(j)) {
				return true
			}
		}
	}
	return false
}

func TestAnOverflowPasses(t *testing.T) {
	for _, test := range []struct {
		kind        types.Kind
		large, rest string
	}{{types.Numeric, "9e131071", "1.5"}, {types.Interval, "2000000000 mons", "1 day"}, {types.Float8, "1e308", "0.1"}} {
		call := graph.AggregateCall{Name: "sum", Args: []int{0}, Type: test.kind.Type(), Filter: graph.None}
		running, err := NewRunning([]graph.AggregateCall{call}, []types.Type{call.Type}, true)
		if err != nil {
			t.Fatal(err)
		}
		running.Extend(1)
		rows := parseColumns(t, test.kind.ShortName(), []string{strings.Join([]string{test.large, test.large, test.rest}, ", ")})
		running.Add(rows, []int32{0, 1, 2}, []int32{0, 0, 0})
		if failures := running.Results([]int32{0}, []*train.Vector{train.NewVector(call.Type)}); len(failures) != 1 {
			t.Errorf("twice %s did not overflow", test.large)
		}
		rows.Diffs = []int8{-1, -1, 1}
		running.Add(rows, []int32{0, 1}, []int32{0, 0})
		sum := train.NewVector(call.Type)
		if got := describe(sum, running.Results([]int32{0}, []*train.Vector{sum})); got != test.rest {
			t.Errorf("after %s came and went: got %s, want %s", test.large, got, test.rest)
		}
	}
}
