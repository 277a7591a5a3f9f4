package commitlog

import (
	"strings"
	"testing"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const benchRowSize = 8 + 4 + 188

func onDisk(b *testing.B) (*fixture, *Stream) {
	f := &fixture{t: b}
	var err error
	f.Log, err = Open(vfs.OS{}, b.TempDir(), clock.System{}, quiet)
	f.must(err)
	b.Cleanup(func() { f.must(f.Close()) })
	b.ReportAllocs()
	return f, f.define(1, events)
}

func wideEvents(n int) *train.Train {
	rows := train.New(events.Columns)
	for range n {
		rows.AppendValues(train.Int(types.Timestamptz, 1), train.Text(strings.Repeat("x", 188)))
	}
	return rows
}

func BenchmarkBulkAppend(b *testing.B) {
	f, s := onDisk(b)
	rows := wideEvents(train.TargetRows)
	b.SetBytes(256 * train.TargetRows * benchRowSize)
	for b.Loop() {
		f.commit(func(txn *Txn) {
			for range 256 {
				f.must(txn.Append(s, rows))
			}
		})
	}
}

func BenchmarkSingleRowCommit(b *testing.B) {
	for name, clients := range map[string]int{"few": 1, "many": 16} {
		b.Run(name, func(b *testing.B) {
			f, s := onDisk(b)
			rows := wideEvents(1)
			b.SetParallelism(clients)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					f.commit(func(txn *Txn) { f.must(txn.Append(s, rows)) })
				}
			})
		})
	}
}

func BenchmarkScan(b *testing.B) {
	for _, c := range []struct {
		name          string
		commits, rows int
		columns       []int
	}{
		{"trains", 200, train.TargetRows, []int{0, 1}},
		{"one column", 200, train.TargetRows, []int{0}},
		{"single rows", 50_000, 1, []int{0, 1}},
	} {
		b.Run(c.name, func(b *testing.B) {
			f, s := onDisk(b)
			rows := wideEvents(c.rows)
			for range c.commits {
				txn := f.Begin()
				f.must(txn.Append(s, rows))
				_, err := txn.Commit(false)
				f.must(err)
			}
			_, err := f.Barrier()
			f.must(err)
			for b.Loop() {
				r := s.NewReader(1, c.columns)
				for range c.commits {
					if rows, err := r.Next(); rows == nil {
						b.Fatal(err)
					}
				}
				r.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*c.commits*c.rows), "ns/row")
		})
	}
}
