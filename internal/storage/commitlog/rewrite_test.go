package commitlog

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"aurora-sql/internal/base/vfs"
)

func TestRewriteRemovesUnwantedColumnsOnce(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	f.insert(s, 1, 2)
	head := f.insert(s, upTo(100)...).Position // a bulk file
	rewrite := func() []string {
		s.Cut()
		f.must(s.Rewrite(t.Context(), head, Unwanted{Columns: []int{1}}))
		return slices.Concat(f.paths(segmentSuffix), f.paths(bulkSuffix))
	}
	paths := rewrite()
	expectSlice(t, rewrite(), paths)
	for _, path := range paths {
		data, err := vfs.ReadFile(f.fs, path)
		f.must(err)
		expect(t, bytes.Contains(data, []byte("row ")), false)
	}
	r := s.NewReader(1, []int{0, 1})
	defer r.Close()
	var times []int64
	for rows, err := r.Next(); rows != nil || err != nil; rows, err = r.Next() {
		f.must(err)
		for row := range rows.Len {
			expect(t, rows.Columns[1].IsNull(row), true)
		}
		times = append(times, rows.Columns[0].Ints...)
	}
	expectSlice(t, times, append([]int64{1, 2}, upTo(100)...))
}

// interrupting is a context that runs a function whenever it is asked whether it has ended.
type interrupting struct {
	context.Context
	interrupt func()
}

func (c interrupting) Err() error {
	c.interrupt()
	return c.Context.Err()
}

func TestLastObsoleteOutlastsATrim(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	for range 10 {
		f.insert(s, upTo(50)...)
	}
	trimming := interrupting{t.Context(), func() {
		s.Trim(7)
		f.must(f.DeleteTrimmed())
	}}
	last, err := s.LastObsolete(trimming, 11, []int{1})
	f.must(err)
	expect(t, last, 11)
}
