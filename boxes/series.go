package boxes

import (
	"cmp"

	"aurora-sql/internal/datetime"
	"aurora-sql/internal/decimal"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/rowstore"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// series is generate_series. It sends each train as it fills, so a series may be of any length.
type series struct {
	stateless
	out     outbox
	spec    *graph.Series
	env     *eval.Env
	columns []int         // all of the input's
	values  *train.Vector // the last column of the output

	in       *train.Train // the train being pushed
	rows     []int32      // its row for each of the values
	width    []int        // of the row being repeated
	text     int          // the sum of the widths of rows
	repeated train.Train  // the output but for its last column
}

func newSeries(node *graph.Box, spec *graph.Series, out Outlet, env *eval.Env) (Box, error) {
	s := &series{out: newOutbox(node.Schema, out), spec: spec, env: env}
	last := len(node.Schema.Columns) - 1
	s.columns = appendUpTo[int](nil, last)
	s.repeated.Columns, s.values = s.out.rows.Columns[:last], s.out.rows.Columns[last]
	return s, nil
}

func (s *series) Push(_ int, t *train.Train) error {
	s.in = t
	start, stop, step := t.Columns[s.spec.Start], t.Columns[s.spec.Stop], t.Columns[s.spec.Step]
	for row := range t.Len {
		if start.IsNull(row) || stop.IsNull(row) || step.IsNull(row) {
			continue
		}
		s.width = rowstore.Widths(s.width[:0], t, s.columns, []int32{int32(row)})
		var err error
		switch kind := s.values.Type.Kind; {
		case kind == types.Numeric:
			err = s.decimals(row, start.Decimals[row], stop.Decimals[row], step.Decimals[row])
		case kind.IsTimestamp():
			err = s.timestamps(row, start.Ints[row], stop.Ints[row], step.Intervals[row])
		default:
			err = s.integers(row, start.Ints[row], stop.Ints[row], step.Ints[row])
		}
		if err != nil {
			return err
		}
	}
	s.repeatInput()
	return s.out.finish(func(column int) int64 { return t.Columns[column].Watermark })
}

func (s *series) integers(row int, value, stop, step int64) error {
	direction := cmp.Compare(step, 0)
	if direction == 0 {
		return s.rejectArgument(row, "step size cannot equal zero")
	}
	for cmp.Compare(value, stop) != direction {
		s.values.Ints = append(s.values.Ints, value)
		if err := s.added(row); err != nil {
			return err
		}
		if overflows := cmp.Compare(value+step, value) != direction; overflows {
			break
		}
		value += step
	}
	return nil
}

func (s *series) timestamps(row int, value, stop int64, step datetime.Interval) error {
	direction := step.Compare(datetime.Interval{})
	if direction == 0 {
		return s.rejectArgument(row, "step size cannot equal zero")
	}
	zone := zoneOf(s.values.Type, s.env)
	for cmp.Compare(value, stop) != direction {
		next, err := datetime.Add(value, step, zone)
		if err != nil {
			return s.out.Reject(s.in, row, err)
		}
		s.values.Ints, value = append(s.values.Ints, value), next
		if err := s.added(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *series) decimals(row int, value, stop, step decimal.Decimal) error {
	names := [...]string{"start value", "stop value", "step size"}
	for i, argument := range [...]decimal.Decimal{value, stop, step} {
		if argument.IsNaN() {
			return s.rejectArgument(row, names[i]+" cannot be NaN")
		} else if argument.IsInf() {
			return s.rejectArgument(row, names[i]+" cannot be infinity")
		}
	}
	if step.Sign() == 0 {
		return s.rejectArgument(row, "step size cannot equal zero")
	}
	for value.Compare(stop) != step.Sign() {
		s.values.Decimals = append(s.values.Decimals, value)
		err := s.added(row)
		if err != nil {
			return err
		}
		if value, err = value.Add(step); err != nil {
			return s.out.Reject(s.in, row, err)
		}
	}
	return nil
}

func (s *series) rejectArgument(row int, message string) error {
	return s.out.Reject(s.in, row, sqlerr.New(sqlerr.InvalidParameterValue, "%s", message))
}

// added notes that a row has one more value, and sends the train if that fills it.
func (s *series) added(row int) error {
	s.rows, s.text = append(s.rows, int32(row)), s.text+s.width[0]
	if len(s.rows) < train.TargetRows && s.text < train.TargetBytes {
		return nil
	}
	s.repeatInput()
	return s.out.flush()
}

// repeatInput puts each value's input row beside it.
func (s *series) repeatInput() {
	s.repeated.Select(s.in, s.rows)
	s.out.rows.Len, s.out.rows.Diffs, s.out.rows.Origins = s.repeated.Len, s.repeated.Diffs, s.repeated.Origins
	s.rows, s.text = s.rows[:0], 0
}

// zoneOf is the zone on whose calendar intervals are added to values of a type: nil if it has none.
func zoneOf(t types.Type, env *eval.Env) *datetime.Zone {
	if t.Kind == types.Timestamptz {
		return env.Zone
	}
	return nil
}
