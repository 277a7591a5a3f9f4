package shed

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"aurora-sql/catalog/qos"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Each row, or window, has a rank from 0 to 1, and is dropped if that is below a cutoff. Ranks are
// spread evenly, except that qos_value first sorts rows into grades of utility. They depend only on
// the rows and their positions, so the same cutoffs drop the same rows again.

// grades is the number of grades of utility.
const grades = 64

// sampleEvery is how many rows there are for each whose grade is counted.
const sampleEvery = 8

// dropper drops the rows of one site.
type dropper struct {
	Site
	value  qos.Curve
	cutoff float64 // changes only between commits
	// runCutoffs has the highest cutoff that any row of a run of windows has met.
	runCutoffs map[int64]float64

	position int64
	ordinals []uint64 // by arc, the rows so far of that position
	kept     []int32
	trains   []*train.Train // by arc, and then the gate

	// Other goroutines read these.
	offered, passed atomic.Int64
	graded          [grades]atomic.Int64
}

// newDropper makes one that drops nothing yet.
func newDropper(site Site, value qos.Curve) *dropper {
	return &dropper{
		Site: site, value: value, runCutoffs: map[int64]float64{},
		ordinals: make([]uint64, len(site.Arcs)), trains: make([]*train.Train, len(site.Arcs)+1),
	}
}

// archive saves or restores the dropper, between commits.
func (d *dropper) archive(a *state.Archive) {
	state.Counters(a, &d.offered, &d.passed)
	state.Float(a, &d.cutoff)
	runs := slices.Sorted(maps.Keys(d.runCutoffs))
	state.Each(a, &runs, func(run *int64) {
		state.Int(a, run)
		cutoff := d.runCutoffs[*run]
		state.Float(a, &cutoff)
		d.runCutoffs[*run] = cutoff
	})
}

// drop gives the rows that are kept of a train on one of the site's arcs. The result is valid until the next call.
func (d *dropper) drop(index int, t *train.Train, position int64) *train.Train {
	arc := &d.Arcs[index]
	for row := 0; row < t.Len && arc.Value != graph.None; row += sampleEvery {
		d.graded[d.grade(t.Columns[arc.Value], row)].Add(1)
	}
	d.offered.Add(int64(t.Len))
	if d.cutoff > 0 || len(d.runCutoffs) > 0 {
		if d.kept = d.kept[:0]; d.Gate == nil {
			d.chooseRows(index, t, position)
		} else {
			d.chooseWindows(arc, t)
		}
		t = d.selected(index, t)
	}
	d.passed.Add(int64(t.Len))
	return t
}

func (d *dropper) chooseRows(index int, t *train.Train, position int64) {
	if position != d.position {
		d.position = position
		clear(d.ordinals)
	}
	start := mix(uint64(position)) + d.ordinals[index]
	d.ordinals[index] += uint64(t.Len)
	for row := range t.Len {
		if d.rank(&d.Arcs[index], t, row, mix(start+uint64(row))) >= d.cutoff {
			d.kept = append(d.kept, int32(row))
		}
	}
}

func (d *dropper) chooseWindows(arc *Arc, t *train.Train) {
	times := t.Columns[arc.Time]
	from, to := int64(1), int64(0) // the times that have the same runs as the last row
	var runs [2]int64
	var cutoffs [2]float64
	for row, time := range times.Ints[:t.Len] {
		if time < from || time > to {
			span, least, greatest := d.Windows.Locate(time)
			from, to, runs = least, greatest, [2]int64{d.runOf(span.First), d.runOf(span.Last)}
			for i, run := range runs {
				if cutoffs[i] = max(d.runCutoffs[run], d.cutoff); cutoffs[i] > 0 && !times.IsNull(row) {
					d.runCutoffs[run] = cutoffs[i]
				}
			}
			if times.IsNull(row) {
				from, to, cutoffs = 1, 0, [2]float64{}
			}
		}
		key := hashKeys(t, arc.Keys, row)
		if d.windowRank(arc, t, row, key, runs[0]) >= cutoffs[0] || runs[1] != runs[0] && d.windowRank(arc, t, row, key, runs[1]) >= cutoffs[1] {
			d.kept = append(d.kept, int32(row))
		}
	}
}

// dropIncomplete takes out of a train at the gate the windows that may have lost a row. The result is valid until the next call.
func (d *dropper) dropIncomplete(t *train.Train) *train.Train {
	if len(d.runCutoffs) == 0 {
		return t
	}
	starts := t.Columns[d.Gate.Time]
	d.kept = d.kept[:0]
	for row, start := range starts.Ints[:t.Len] {
		run := d.runOf(d.windowAt(start))
		if d.windowRank(d.Gate, t, row, hashKeys(t, d.Gate.Keys, row), run) >= d.runCutoffs[run] {
			d.kept = append(d.kept, int32(row))
		}
	}
	if starts.Watermark != train.NoWatermark {
		open := d.runOf(d.windowAt(starts.Watermark))
		maps.DeleteFunc(d.runCutoffs, func(run int64, _ float64) bool { return run < open })
	}
	return d.selected(len(d.Arcs), t)
}

// windowAt is the window that has a window_start, or else the last one before it.
func (d *dropper) windowAt(start int64) int64 {
	if grid, ok := d.Gate.from().Spec.(*graph.Grid); ok { // whose rows are labelled with their middles
		start = max(start, math.MinInt64+grid.Within) - grid.Within
	}
	return d.Windows.Span(start).Last
}

func (d *dropper) runOf(window int64) int64 {
	if window < 0 {
		return (window+1)/d.Run - 1
	}
	return window / d.Run
}

// goldenStep spreads the windows that are kept of one key evenly in time, which keeps the load even too.
const goldenStep = 0x9e3779b97f4a7c15

func (d *dropper) windowRank(arc *Arc, t *train.Train, row int, key uint64, run int64) float64 {
	return d.rank(arc, t, row, key+uint64(run)*goldenStep)
}

func (d *dropper) rank(arc *Arc, t *train.Train, row int, draw uint64) float64 {
	even := float64(draw>>11) / (1 << 53)
	if arc.Value == graph.None {
		return even
	}
	return (float64(d.grade(t.Columns[arc.Value], row)) + even) / grades
}

// grade is lowest for NULL.
func (d *dropper) grade(v *train.Vector, row int) int {
	var x float64
	switch layout := v.Type.Layout(); {
	case v.IsNull(row):
		return 0
	case layout == types.Ints:
		x = float64(v.Ints[row])
	case layout == types.Floats:
		x = v.Floats[row]
	default:
		x, _ = v.Decimals[row].Float64()
	}
	return min(grades-1, int(d.value.At(x)*grades))
}

// hashKeys is part of what a checkpoint means, so it must never change.
func hashKeys(t *train.Train, keys []int, row int) (hash uint64) {
	for _, key := range keys {
		switch v := t.Columns[key]; {
		case v.IsNull(row):
		case v.Type.Layout() == types.Ints:
			hash += uint64(v.Ints[row])
		default:
			hash += xxh3.Hash(v.Text(row))
		}
		hash = mix(hash)
	}
	return hash
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (d *dropper) selected(index int, t *train.Train) *train.Train {
	if len(d.kept) == t.Len {
		return t
	}
	if d.trains[index] == nil {
		d.trains[index] = train.New(t.Types())
	}
	d.trains[index].Select(t, d.kept)
	return d.trains[index]
}
