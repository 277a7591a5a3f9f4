package outflow

import (
	"iter"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// keyOverhead is what an entry of a map takes beside its key's bytes.
const keyOverhead = 56

// keyCounts checks that a sink's key is unique. If it were not, one row would overwrite another in the target, and
// deleting either would delete both. A nil *keyCounts has no keys.
type keyCounts struct {
	counts   map[string]int64
	repeated int // how many keys more than one row has
	bytes    int
}

func newKeyCounts() *keyCounts { return &keyCounts{counts: map[string]int64{}} }

func (k *keyCounts) add(shape contents.Shape, t *train.Train) {
	for row := range t.Len {
		var key string
		for _, column := range shape.Key {
			key += contents.KeyPart(t.Columns[column], row)
		}
		before := k.counts[key]
		after := before + int64(t.Diff(row))
		switch k.counts[key] = after; {
		case after == 0:
			delete(k.counts, key)
			k.bytes -= len(key) + keyOverhead
		case before == 0:
			k.bytes += len(key) + keyOverhead
		case before == 1 && after == 2:
			k.repeated++
		case before == 2 && after == 1:
			k.repeated--
		}
	}
}

func (k *keyCounts) size() int {
	if k == nil {
		return 0
	}
	return k.bytes
}

func (k *keyCounts) haveRepeats() bool { return k != nil && k.repeated > 0 }

// violation is the error for a key that is not unique at present, or nil.
func (k *keyCounts) violation(spec *driver.Spec) error {
	if !k.haveRepeats() {
		return nil
	}
	key := strings.Join(lists.Map(spec.Key, func(i int) string { return spec.Columns[i].Name }), ", ")
	return sqlerr.New(sqlerr.UniqueViolation, `%s "%s" has several rows with the same key (%s)`, spec.Relation.Kind, spec.Relation.Name, key).
		WithHint("The sink goes on once each key has one row. If the key is not meant to be unique, create the sink with another.")
}

// withoutKey gives a net change as deletions and then insertions.
func withoutKey(net contents.Rows) iter.Seq2[contents.Row, format.Op] {
	return func(yield func(contents.Row, format.Op) bool) {
		for _, pass := range []struct {
			sign int64
			op   format.Op
		}{{-1, format.Delete}, {+1, format.Insert}} {
			for row, count := range net.From("") {
				for range count * pass.sign {
					if !yield(row, pass.op) {
						return
					}
				}
			}
		}
	}
}

// byKey gives a net change in order of its key, which is unique both before and after it.
func byKey(net contents.Rows, withBefore bool) iter.Seq2[contents.Row, format.Op] {
	return func(yield func(contents.Row, format.Op) bool) {
		var held contents.Row // the last row, while the next may still have its key
		var heldCount int64
		alone := func() bool {
			return heldCount == 0 || heldCount < 0 && yield(held, format.Delete) || heldCount > 0 && yield(held, format.Insert)
		}
		for row, count := range net.From("") {
			if heldCount == 0 || row.Key() != held.Key() {
				if !alone() {
					return
				}
				held, heldCount = row, count
				continue
			}
			before, after := held, row
			if heldCount = 0; count < 0 {
				before, after = row, held
			}
			if withBefore && !yield(before, format.UpdateBefore) || !yield(after, format.UpdateAfter) {
				return
			}
		}
		alone()
	}
}
