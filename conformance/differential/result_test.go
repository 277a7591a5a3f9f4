package differential

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"aurora-sql/internal/base/lists"
)

// row is the texts of some values, joined by separator.
type row = string

const separator = " | "

type result struct {
	types []uint32
	rows  []row
}

func (r result) String() string {
	return fmt.Sprintf("%d rows\n  %s", len(r.rows), strings.Join(r.rows[:min(len(r.rows), 30)], "\n  "))
}

func (r result) firstColumns(n int) result {
	return result{r.types[:n], lists.Map(r.rows, func(values row) row { return strings.Join(strings.Split(values, separator)[:n], separator) })}
}

// without removes a row for each of some others: the same if it has that, and else one that is alike.
func (r result) without(others []row) result {
	r.rows = slices.Clone(r.rows)
	for _, match := range []func(a, b row) bool{func(a, b row) bool { return a == b }, r.alike} {
		others = filtered(others, func(other row) bool {
			at := slices.IndexFunc(r.rows, func(values row) bool { return match(values, other) })
			if at >= 0 {
				r.rows = slices.Delete(r.rows, at, at+1)
			}
			return at < 0
		})
	}
	return r
}

// alike allows for rounding, and for which of two equal numbers, such as 1.0 and 1, stands for both.
func (r result) alike(a, b row) bool {
	others := strings.Split(b, separator)
	for i, value := range strings.Split(a, separator) {
		if value == others[i] {
			continue
		}
		x, errX := strconv.ParseFloat(value, 64)
		y, errY := strconv.ParseFloat(others[i], 64)
		isFractional := r.types[i] == pgtype.Float8OID || r.types[i] == pgtype.NumericOID
		if near := math.Abs(x-y) <= 1e-11*max(1, min(math.Abs(x), math.Abs(y))); !isFractional || errX != nil || errY != nil || !near {
			return false
		}
	}
	return true
}

// hasRowsOf reports whether two results have exactly the same rows, in any order.
func (r result) hasRowsOf(other result) bool {
	return slices.Equal(slices.Sorted(slices.Values(r.rows)), slices.Sorted(slices.Values(other.rows)))
}

var errDiffers = errors.New("the rows differ")

func compare(got, want result, ordered bool) error {
	if !slices.Equal(got.types, want.types) {
		return fmt.Errorf("the types differ\ngot %v, want %v", got.types, want.types)
	}
	switch {
	case !got.hasRowsOf(want) && (len(got.rows) != len(want.rows) || len(got.without(want.rows).rows) > 0):
		return fmt.Errorf("%w\ngot %v\nwant %v", errDiffers, got, want)
	case ordered && !slices.EqualFunc(got.rows, want.rows, got.alike):
		return fmt.Errorf("the order differs\ngot %v\nwant %v", got, want)
	}
	return nil
}

// change is a row of EMIT CHANGES.
type change struct {
	row            row
	diff, position int
}

func changesOf(r result) []change {
	return lists.Map(r.rows, func(text row) change {
		values := strings.Split(text, separator)
		n := len(values) - 2
		diff, _ := strconv.Atoi(values[n])
		position, _ := strconv.Atoi(values[n+1])
		return change{strings.Join(values[:n], separator), diff, position}
	})
}

func withoutProgress(changes result) result {
	kept := result{types: changes.types}
	for i, c := range changesOf(changes) {
		if c.diff != 0 {
			kept.rows = append(kept.rows, changes.rows[i])
		}
	}
	return kept
}

// fold gives what a client holds after some changes, and checks that they are net and in order.
func fold(changes result) (result, error) {
	held := result{types: changes.types[:len(changes.types)-2]}
	last := change{position: -1}
	var retracted []row // at the last position
	for _, c := range changesOf(changes) {
		if c.position != last.position {
			retracted = nil
		}
		at := slices.Index(held.rows, c.row)
		switch {
		case c.position < last.position || c.position == last.position && c.diff != 0 && (last.diff == 0 || c.diff < last.diff):
			return held, fmt.Errorf("changes are out of order\n%v", changes)
		case c.diff == 0: // the position is complete
		case c.diff == 1 && !slices.Contains(retracted, c.row):
			held.rows = append(held.rows, c.row)
		case c.diff == -1 && at >= 0:
			held.rows, retracted = slices.Delete(held.rows, at, at+1), append(retracted, c.row)
		default:
			return held, fmt.Errorf("a change is not net, or takes back what was not sent\n%v in %v", c, changes)
		}
		last = c
	}
	return held, nil
}
