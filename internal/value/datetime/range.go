package datetime

import "sort"

// Range is the timestamps from Low to High, both finite and both included.
//
// Calendar arithmetic does not keep timestamps in order: clocks are set back, and a month before 31 March is
// the same day as a month before 28 March. The methods therefore give a range that holds the result for
// every timestamp of the original, which is not always the range between the results for its two ends.
type Range struct{ Low, High int64 }

// ToLocal bounds the results of Zone.ToLocal over the range.
func (r Range) ToLocal(zone *Zone) (Range, error) { return r.shift(zone.ToLocal) }

// FromLocal bounds the results of Zone.FromLocal over the range.
func (r Range) FromLocal(zone *Zone) (Range, error) { return r.shift(zone.FromLocal) }

// Add bounds the results of the function Add over the range, taking its steps one at a time.
func (r Range) Add(iv Interval, zone *Zone) (_ Range, err error) {
	for _, step := range [...]Interval{{Months: iv.Months}, {Days: iv.Days}} {
		if step == (Interval{}) {
			continue
		}
		if r, err = r.moveDate(step, zone); err != nil {
			return r, err
		}
	}
	return r.ends(func(timestamp int64) (int64, error) { return Add(timestamp, Interval{Micros: iv.Micros}, nil) })
}

func (r Range) moveDate(step Interval, zone *Zone) (_ Range, err error) {
	if r, err = r.ToLocal(zone); err != nil {
		return r, err
	}
	if r, err = r.shift(func(local int64) (int64, error) { return Add(local, step, nil) }); err != nil {
		return r, err
	}
	return r.FromLocal(zone)
}

// ends bounds the results of a monotonic function.
func (r Range) ends(f func(int64) (int64, error)) (_ Range, err error) {
	if r.Low, err = f(r.Low); err == nil {
		r.High, err = f(r.High)
	}
	return r, err
}

// shift bounds the results of a function that moves a timestamp by an amount which changes at most once a day, and
// which never steps back by more than a day. Only a step near an end can then lead outside the results for the ends.
func (r Range) shift(f func(int64) (int64, error)) (Range, error) {
	covered, err := r.ends(f)
	if err != nil || r.Low == r.High {
		return covered, err
	}
	reach := min(r.High-r.Low, Day)
	covered.Low = min(covered.Low, pastStep(f, r.Low, covered.Low, reach, 1))
	covered.High = max(covered.High, pastStep(f, r.High, covered.High, reach, -1))
	return covered, nil
}

// pastStep walks some way from a timestamp, whose result is given, forwards or backwards. It returns the
// result just past the step that it meets, or the given one if it meets none.
func pastStep(f func(int64) (int64, error), from, result, reach, direction int64) int64 {
	resultAt := func(distance int) int64 {
		moved, _ := f(from + direction*int64(distance)) // both ends of the range have a result
		return moved
	}
	hasStepped := func(distance int) bool { return resultAt(distance) != result+direction*int64(distance) }
	if !hasStepped(int(reach)) {
		return result
	}
	return resultAt(sort.Search(int(reach), hasStepped))
}
