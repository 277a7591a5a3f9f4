// Package datumtest drives a codec with rows that are written as formattest writes them.
package datumtest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/formattest"
)

// Decode shows the row of a message, or its error. Without columns it shows the whole value, as jsonb.
func Decode(t testing.TB, reader datum.Reader, columns string, message []byte) string {
	t.Helper()
	target := datum.Target{Columns: formattest.Columns("value jsonb"), Whole: columns == ""}
	if !target.Whole {
		target.Columns = formattest.Columns(columns)
	}
	return formattest.Outcome(t, target.Columns, func(into *format.Rows) error {
		var tree datum.Tree
		tree.Reset(len(message))
		if err := reader.Read(message, &tree); err != nil {
			return err
		}
		return datum.NewFiller(target).Append(tree.Value(), into)
	})
}

// Encode gives the message for a row.
func Encode(t testing.TB, codec datum.Codec, columns, row string) ([]byte, error) {
	t.Helper()
	shape := datum.ShapeOf("Value", formattest.Columns(columns))
	write, err := shape.Writer(codec)
	if err != nil {
		return nil, err
	}
	var tree datum.Tree
	tree.ResetForRow()
	datum.NewRow(shape).Add(&tree, formattest.Rows(t, formattest.Columns(columns), row), 0)
	return write(nil, tree.Value())
}

// Expect compares an outcome with a row, or with a SQLSTATE and some of an error's text, as in "22003 ...out of range".
func Expect(t testing.TB, got, want string) {
	t.Helper()
	code, text, isError := strings.Cut(want, " ...")
	if got != want && (!isError || !strings.HasPrefix(got, code) || !strings.Contains(got, text)) {
		t.Errorf("\n got %.1000s\nwant %s", got, want)
	}
}

// Damage reads many seeded corruptions of a message. Each has to give a row or a proper error.
func Damage(t *testing.T, reader datum.Reader, message []byte) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		damaged := slices.Clone(message)
		for range 1 + random.IntN(3) {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if random.IntN(4) == 0 {
			damaged = damaged[:random.IntN(len(damaged))]
		}
		if got := Decode(t, reader, "", damaged); strings.HasPrefix(got, string(sqlerr.InternalError)) || strings.HasPrefix(got, "22P02") {
			t.Fatalf("%x gives %s", damaged, got)
		}
	}
}
