package boxtest

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// NaiveOverCall is a call and, if it is an aggregate, the way to compute it from scratch.
type NaiveOverCall struct {
	graph.OverCall
	Aggregate *NaiveCall
}

// naivePartition is the rows of a partition in order, each with the number of its peer group.
type naivePartition struct {
	order  []graph.SortKey
	rows   []Row
	groups []int64
}

func partitionNaively(spec *graph.Over, rows []Row) map[string]*naivePartition {
	partitions := map[string]*naivePartition{}
	for _, r := range SortNaively(spec.Order, rows) {
		key := FormatRow(lists.Pick(r.Values, spec.Partition))
		p, group := partitions[key], int64(0)
		if p == nil {
			p = &naivePartition{order: spec.Order}
			partitions[key] = p
		} else if group = p.groups[len(p.rows)-1]; compareNaively(spec.Order, p.rows[len(p.rows)-1], r) != 0 {
			group++
		}
		p.rows, p.groups = append(p.rows, r), append(p.groups, group)
	}
	return partitions
}

func signedOffset(bound graph.FrameBound) int64 {
	offset := bound.Offset.Int + int64(bound.Offset.Float)
	if bound.Kind == graph.Preceding {
		return -offset
	}
	return offset
}

// beyond is positive if row j lies after a bound of row i's frame, and negative if before it.
func (p *naivePartition) beyond(unit graph.FrameUnit, bound graph.FrameBound, i, j int) int64 {
	switch {
	case bound.Kind == graph.UnboundedPreceding:
		return 1
	case bound.Kind == graph.UnboundedFollowing:
		return -1
	case unit == graph.Rows:
		return int64(j-i) - signedOffset(bound)
	case unit == graph.Groups || bound.Kind == graph.CurrentRow:
		return p.groups[j] - p.groups[i] - signedOffset(bound)
	}
	a, b := p.rows[i].Values[p.order[0].Column], p.rows[j].Values[p.order[0].Column]
	if a.Null || b.Null {
		return p.groups[j] - p.groups[i]
	}
	distance := b.Int - a.Int + int64(b.Float-a.Float)
	if p.order[0].Descending {
		distance = -distance
	}
	return distance - signedOffset(bound)
}

func (p *naivePartition) frame(f graph.Frame, i int) (rows []Row) {
	for j, r := range p.rows {
		if p.beyond(f.Unit, f.Start, i, j) >= 0 && p.beyond(f.Unit, f.End, i, j) <= 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

func (p *naivePartition) result(call NaiveOverCall, i int) train.Value {
	pick := func(rows []Row, at int) train.Value {
		switch {
		case at >= 0 && at < len(rows):
			return rows[at].Values[call.Args[0]]
		case len(call.Args) > 1:
			return p.rows[i].Values[call.Args[1]]
		}
		return train.Null(call.Type)
	}
	ratio := func(a, b int) train.Value {
		return train.Value{Type: call.Type, Float: float64(a) / float64(max(b, 1))}
	}
	before, _ := slices.BinarySearch(p.groups, p.groups[i])
	through, _ := slices.BinarySearch(p.groups, p.groups[i]+1)
	frame, offset := p.frame(call.Frame, i), int(call.Offset)
	switch call.Name {
	case "row_number":
		return train.Int(types.Int8, int64(i+1))
	case "rank":
		return train.Int(types.Int8, int64(before+1))
	case "dense_rank":
		return train.Int(types.Int8, p.groups[i]+1)
	case "percent_rank":
		return ratio(before, len(p.rows)-1)
	case "cume_dist":
		return ratio(through, len(p.rows))
	case "ntile":
		tiles := make([]int64, len(p.rows))
		for j := range tiles {
			tiles[j] = int64(j%offset + 1)
		}
		slices.Sort(tiles)
		return train.Int(types.Int4, tiles[i])
	case "lag":
		return pick(p.rows, i-offset)
	case "lead":
		return pick(p.rows, i+offset)
	case "first_value":
		return pick(frame, 0)
	case "last_value":
		return pick(frame, len(frame)-1)
	case "nth_value":
		return pick(frame, offset-1)
	}
	return call.Aggregate.over(frame, 0)
}

// isFinal reports whether a call's result for a row is settled, in a partition ordered by time that has
// only the rows whose places are.
func (p *naivePartition) isFinal(call NaiveOverCall, i int, watermark int64) bool {
	ahead := signedOffset(call.Frame.End)
	switch {
	case call.Name == "row_number" || call.Name == "rank" || call.Name == "dense_rank":
		return true
	case call.Name == "lag":
		return i-int(call.Offset) < len(p.rows)
	case call.Name == "lead":
		return i+int(call.Offset) < len(p.rows)
	case call.Frame.Unit == graph.Rows:
		return i+int(ahead) < len(p.rows)
	case call.Frame.Unit == graph.Range:
		return p.rows[i].Time()+ahead < watermark
	}
	j, found := slices.BinarySearch(p.groups, p.groups[i]+ahead)
	return p.groups[i]+ahead < 0 || found && p.rows[j].Time() < watermark
}

// OverNaively gives what should have been sent after some input, and the rows that should be held back.
func OverNaively(spec *graph.Over, calls []NaiveOverCall, seen Stream) (sent [][]train.Value, held []Row) {
	var placed []Row
	for _, r := range seen.Rows {
		reached := r.Time() == seen.Watermark && spec.Pace == graph.ByOrder && len(spec.Order) == 1
		switch {
		case r.IsLate(0):
		case r.Time() < seen.Watermark || reached:
			placed = append(placed, r)
		default:
			held = append(held, r)
		}
	}
	for _, p := range partitionNaively(spec, placed) {
		for i, r := range p.rows {
			waits := func(call NaiveOverCall) bool { return !p.isFinal(call, i, seen.Watermark) }
			if spec.Pace == graph.ByOrder && !seen.Ended() && slices.ContainsFunc(calls, waits) {
				held = append(held, r)
				continue
			}
			row := slices.Clone(r.Values)
			for _, call := range calls {
				row = append(row, p.result(call, i))
			}
			sent = append(sent, row)
		}
	}
	return sent, held
}
