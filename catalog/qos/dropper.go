package qos

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Each row, or window, has a rank from 0 to 1, and is dropped if that is below a cutoff. Ranks are
// spread evenly, except that qos_value first sorts rows into grades of utility. They depend only on
// the rows and their positions, so the same cutoffs drop the same rows again.

// Grades is the number of grades.
const Grades = 64

// sampleEvery is how many rows there are for each whose grade is counted.
const sampleEvery = 8

// Dropper drops the rows of one site.
type Dropper struct {
	Site
	value  Curve
	cutoff float64
	// spoiled has the highest cutoff that any row of a run of windows has met.
	spoiled map[int64]float64

	position int64
	ordinals []uint64 // by arc, the rows so far of that position
	kept     []int32
	trains   []*train.Train // by arc, and then the gate

	// Other goroutines read these.
	Offered, Passed atomic.Int64
	Graded          [Grades]atomic.Int64
}

// NewDropper makes one that drops nothing yet.
func NewDropper(site Site, value Curve) *Dropper {
	return &Dropper{Site: site, value: value, spoiled: map[int64]float64{}, ordinals: make([]uint64, len(site.Arcs)), trains: make([]*train.Train, len(site.Arcs)+1)}
}

// SetCutoff is called between commits.
func (d *Dropper) SetCutoff(cutoff float64) { d.cutoff = cutoff }

// Archive saves or restores it, between commits.
func (d *Dropper) Archive(a *state.Archive) {
	state.Float(a, &d.cutoff)
	runs := slices.Sorted(maps.Keys(d.spoiled))
	state.Each(a, &runs, func(run *int64) {
		state.Int(a, run)
		cutoff := d.spoiled[*run]
		state.Float(a, &cutoff)
		d.spoiled[*run] = cutoff
	})
}

// Thin lends the rows that are kept of a train on one of the site's arcs.
func (d *Dropper) Thin(index int, t *train.Train, position int64) *train.Train {
	arc := &d.Arcs[index]
	for row := 0; row < t.Len && arc.Value != graph.None; row += sampleEvery {
		d.Graded[d.grade(t.Columns[arc.Value], row)].Add(1)
	}
	d.Offered.Add(int64(t.Len))
	if d.cutoff > 0 || len(d.spoiled) > 0 {
		if d.kept = d.kept[:0]; d.Gate == nil {
			d.chooseRows(index, t, position)
		} else {
			d.chooseWindows(arc, t)
		}
		t = d.selected(index, t)
	}
	d.Passed.Add(int64(t.Len))
	return t
}

func (d *Dropper) chooseRows(index int, t *train.Train, position int64) {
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

func (d *Dropper) chooseWindows(arc *Arc, t *train.Train) {
	times := t.Columns[arc.Time]
	from, to := int64(1), int64(0) // the times that have the same runs as the last row
	var runs [2]int64
	var cutoffs [2]float64
	for row, time := range times.Ints[:t.Len] {
		if time < from || time > to {
			span, least, greatest := d.Windows.Locate(time)
			from, to, runs = least, greatest, [2]int64{d.runOf(span.First), d.runOf(span.Last)}
			for i, run := range runs {
				if cutoffs[i] = max(d.spoiled[run], d.cutoff); cutoffs[i] > 0 && !times.IsNull(row) {
					d.spoiled[run] = cutoffs[i]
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

// Weed lends the windows of a train at the gate that have lost no row.
func (d *Dropper) Weed(t *train.Train) *train.Train {
	if len(d.spoiled) == 0 {
		return t
	}
	starts := t.Columns[d.Gate.Time]
	d.kept = d.kept[:0]
	for row, start := range starts.Ints[:t.Len] {
		run := d.runOf(d.windowAt(start))
		if d.windowRank(d.Gate, t, row, hashKeys(t, d.Gate.Keys, row), run) >= d.spoiled[run] {
			d.kept = append(d.kept, int32(row))
		}
	}
	if starts.Watermark != train.NoWatermark {
		open := d.runOf(d.windowAt(starts.Watermark))
		maps.DeleteFunc(d.spoiled, func(run int64, _ float64) bool { return run < open })
	}
	return d.selected(len(d.Arcs), t)
}

// windowAt is the window that has a window_start, or else the last one before it.
func (d *Dropper) windowAt(start int64) int64 {
	if grid, ok := d.Gate.from().Spec.(*graph.Grid); ok { // whose rows are labelled with their middles
		start = max(start, math.MinInt64+grid.Within) - grid.Within
	}
	return d.Windows.Span(start).Last
}

func (d *Dropper) runOf(window int64) int64 {
	if window < 0 {
		return (window+1)/d.Run - 1
	}
	return window / d.Run
}

// goldenStep spreads the windows that are kept of one key evenly in time, which keeps the load even too.
const goldenStep = 0x9e3779b97f4a7c15

func (d *Dropper) windowRank(arc *Arc, t *train.Train, row int, key uint64, run int64) float64 {
	return d.rank(arc, t, row, key+uint64(run)*goldenStep)
}

func (d *Dropper) rank(arc *Arc, t *train.Train, row int, draw uint64) float64 {
	even := float64(draw>>11) / (1 << 53)
	if arc.Value == graph.None {
		return even
	}
	return (float64(d.grade(t.Columns[arc.Value], row)) + even) / Grades
}

// grade is lowest for NULL.
func (d *Dropper) grade(v *train.Vector, row int) int {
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
	return min(Grades-1, int(d.value.At(x)*Grades))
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

func (d *Dropper) selected(index int, t *train.Train) *train.Train {
	if len(d.kept) == t.Len {
		return t
	}
	if d.trains[index] == nil {
		d.trains[index] = train.New(t.Types())
	}
	d.trains[index].Select(t, d.kept)
	return d.trains[index]
}
