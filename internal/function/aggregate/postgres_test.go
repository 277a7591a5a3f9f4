package aggregate

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// TestAgainstPostgres replays testdata/postgres.txt. A line "= type | values | values" gives the
// argument columns, and each line after it is a call with the type and the result that PostgreSQL 15
// gave for them, or its SQLSTATE.
func TestAgainstPostgres(t *testing.T) {
	script, err := os.ReadFile("testdata/postgres.txt")
	if err != nil {
		t.Fatal(err)
	}
	var input *train.Train
	var heading string
	for line := range strings.Lines(string(script)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " | ")
		if typeName, ok := strings.CutPrefix(fields[0], "= "); ok {
			input, heading = parseColumns(t, typeName, fields[1:]), line
			continue
		}
		name, distinct := strings.CutSuffix(fields[0], " distinct")
		signature, err := Resolve(name, input.Types())
		if err != nil || signature.Result.ShortName() != fields[1] {
			t.Fatalf("%s%sresolved to %v, %v", heading, line, signature, err)
		}
		call := graph.AggregateCall{
			Name: name, Args: []int{0, 1}[:len(input.Columns)], Type: signature.Result, Distinct: distinct, Filter: graph.None,
		}
		for split := range input.Len + 1 {
			// Merging floats rounds differently from adding them.
			got, want := compute(t, call, input, split), fields[2]
			if got != want && (split == 0 || call.Type.Layout() != types.Floats || !nearlyEqual(got, want)) {
				t.Errorf("%s%sgot %s when split at %d", heading, line, got, split)
			}
		}
	}
}

func parseColumns(t *testing.T, typeName string, lists []string) *train.Train {
	t.Helper()
	kind, _ := types.ByName(typeName)
	input := &train.Train{}
	for _, list := range lists {
		column := train.NewVector(kind.Type())
		for text := range strings.SplitSeq(list, ", ") {
			if text == "null" {
				column.AppendNull()
			} else if err := codec.TextParser(kind.Type(), nil)(column, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		input.Columns, input.Len = append(input.Columns, column), column.Len()
	}
	return input
}

// compute adds the rows before a split to one slot and the rest to another, both used before, and
// merges the two.
func compute(t *testing.T, call graph.AggregateCall, input *train.Train, split int) string {
	t.Helper()
	set, err := New([]graph.AggregateCall{call}, input.Types())
	if err != nil {
		t.Fatal(err)
	}
	early, late := set.Alloc(), set.Alloc()
	var rows, slots []int32
	for row := range input.Len {
		set.AddRow(int32(row%2), input, row)
		if rows = append(rows, int32(row)); row < split {
			slots = append(slots, early)
		} else {
			slots = append(slots, late)
		}
	}
	set.Reset(early)
	set.Reset(late)
	set.Add(input, rows, slots)
	set.Merge(early, late)
	out := train.NewVector(call.Type)
	if failures := set.Results([]int32{early}, []*train.Vector{out}); len(failures) > 0 {
		return string(sqlerr.From(failures[0].Err).Code)
	}
	return codec.Format(out.Value(0), nil)
}

func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= 1e-6*max(1, math.Abs(y))
}
