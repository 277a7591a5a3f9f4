package boxes

import (
	"cmp"
	"slices"

	"aurora-sql/internal/array"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/decimal"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/rowstore"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/state"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// series is generate_series and unnest. It sends each train as it fills, so a series may be of any length.
type series struct {
	stateless
	out    outbox
	spec   *graph.Series
	env    *eval.Env
	values *train.Vector // the column after the kept ones

	in       *train.Train // the train being pushed
	kept     train.Train  // its kept columns
	rows     []int32      // its row for each of the values
	ordinal  int64        // of the latest value of the row being repeated
	width    []int        // of that row
	text     int          // the sum of the widths of rows
	repeated train.Train  // the kept columns of the output
}

func newSeries(node *graph.Box, spec *graph.Series, out Outlet, env *eval.Env) (Box, error) {
	s := &series{out: newOutbox(node.Schema, out), spec: spec, env: env}
	s.repeated.Columns, s.values = s.out.rows.Columns[:len(spec.Keep)], s.out.rows.Columns[len(spec.Keep)]
	return s, nil
}

func (s *series) Push(_ int, t *train.Train) error {
	columns := s.kept.Columns[:0]
	for _, column := range s.spec.Keep {
		columns = append(columns, t.Columns[column])
	}
	s.in, s.kept = t, *t
	s.kept.Columns = columns
	for row := range t.Len {
		if slices.ContainsFunc(s.spec.Args, func(arg int) bool { return t.Columns[arg].IsNull(row) }) {
			continue
		}
		s.width, s.ordinal = rowstore.Widths(s.width[:0], t, s.spec.Keep, []int32{int32(row)}), 0
		if err := s.expand(row); err != nil {
			return err
		}
	}
	s.repeatInput()
	return s.out.finish(func(column int) int64 { return columns[column].Watermark })
}

func (s *series) Archive(a *state.Archive) { s.out.archive(a) }

func (s *series) expand(row int) error {
	columns, args := s.in.Columns, s.spec.Args
	if s.spec.Function == graph.Unnest {
		return s.elements(row, columns[args[0]].Text(row))
	}
	switch start, stop, step := columns[args[0]], columns[args[1]], columns[args[2]]; {
	case s.values.Type.Kind == types.Numeric:
		return s.decimals(row, start.Decimals[row], stop.Decimals[row], step.Decimals[row])
	case s.values.Type.IsTimestamp():
		return s.timestamps(row, start.Ints[row], stop.Ints[row], step.Intervals[row])
	default:
		return s.integers(row, start.Ints[row], stop.Ints[row], step.Ints[row])
	}
}

func (s *series) elements(row int, packed []byte) error {
	for element := range array.Elements(packed) {
		element.AppendTo(s.values)
		if err := s.added(row); err != nil {
			return err
		}
	}
	return nil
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
	if s.ordinal++; s.spec.Ordinality {
		ordinals := s.out.rows.Columns[len(s.spec.Keep)+1]
		ordinals.Ints = append(ordinals.Ints, s.ordinal)
	}
	if len(s.rows) < train.TargetRows && s.text+len(s.values.Bytes) < train.TargetBytes {
		return nil
	}
	s.repeatInput()
	return s.out.flush()
}

// repeatInput puts each value's input row beside it.
func (s *series) repeatInput() {
	s.repeated.Select(&s.kept, s.rows)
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
