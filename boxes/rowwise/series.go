package rowwise

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// series runs set-returning functions. It sends each train as it fills, so a set may be of any size.
type series struct {
	operator.Stateless
	out      emit.Buffer
	spec     *graph.Series
	calls    []seriesCall
	operands []builtin.Operand // one for each input column
	values   []*train.Vector   // the columns of all the calls

	kept     train.Train // the kept columns of the train being pushed
	rows     []int32     // for each row of the output, its row in that train
	width    []int       // the bytes in the strings of the row being expanded
	text     int         // the same, summed over rows
	repeated train.Train // the kept columns of the output
}

type seriesCall struct {
	*builtin.SetCall
	done bool // it has no more values for the row being expanded
}

// NewSeries makes the operator that calls set-returning functions for each row.
func NewSeries(node *graph.Box, spec *graph.Series, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	s := &series{out: emit.NewBuffer(node.Schema, out), spec: spec}
	for _, t := range node.Input(0).Types() {
		s.operands = append(s.operands, builtin.Operand{Vector: train.NewVector(t)})
	}
	added := s.out.Rows.Columns[len(spec.Keep):]
	s.repeated.Columns = s.out.Rows.Columns[:len(spec.Keep)]
	for _, call := range spec.Calls {
		args := make([]*builtin.Operand, len(call.Args))
		for i, column := range call.Args {
			args[i] = &s.operands[column]
		}
		columns := added[len(s.values):][:len(call.Columns)]
		bound, err := builtin.BindSet(call.Function, args, call.Columns, columns, env)
		if err != nil {
			return nil, err
		}
		s.calls, s.values = append(s.calls, seriesCall{SetCall: bound}), append(s.values, columns...)
	}
	return s, nil
}

func (s *series) Push(_ int, t *train.Train) error {
	columns := s.kept.Columns[:0]
	for _, column := range s.spec.Keep {
		columns = append(columns, t.Columns[column])
	}
	s.kept = *t
	s.kept.Columns = columns
	for i := range s.operands {
		s.operands[i].Vector = t.Columns[i]
	}
	for row := range t.Len {
		if err := s.expand(t, row); err != nil {
			return err
		}
	}
	s.repeatInput()
	return s.out.Finish(func(column int) int64 { return columns[column].Watermark })
}

func (s *series) Archive(a *state.Archive) { s.out.Archive(a) }

// expand sends the rows that one input row gives. If a function fails, the rows that it gave before still count.
func (s *series) expand(t *train.Train, row int) error {
	s.width = rowstore.Widths(s.width[:0], t, s.spec.Keep, []int32{int32(row)})
	for i := range s.calls {
		s.calls[i].done = false
	}
	for given := 0; ; {
		room := min(train.TargetRows-len(s.rows), (train.TargetBytes-s.text)/max(s.width[0], 1)+1)
		n, failure := s.fill(row, given, room)
		if n+given == 0 && failure == nil && s.spec.KeepsAll {
			return s.added(row, 1)
		}
		if s.spec.Ordinality {
			ordinals := s.out.Rows.Columns[len(s.out.Rows.Columns)-1]
			for i := range n {
				ordinals.Ints = append(ordinals.Ints, int64(given+i+1))
			}
		}
		switch err := s.added(row, n); {
		case err == nil && failure != nil:
			return s.out.Reject(t, row, failure)
		case err != nil || n < room:
			return err
		}
		given += n
	}
}

// fill gets up to room more values from each call. It returns the most that any gave, or stops where the first
// fails.
func (s *series) fill(row, given, room int) (longest int, failure error) {
	for i := range s.calls {
		if call := &s.calls[i]; !call.done && room > 0 {
			n, err := call.Fill(row, given, room)
			if call.done, longest = n < room, max(longest, n); err != nil {
				room, longest, failure = n, n, err
			}
		}
	}
	return longest, failure
}

// added notes n more rows for a row of the input, and sends the train if they fill it.
func (s *series) added(row, n int) error {
	for range n {
		s.rows = append(s.rows, int32(row))
	}
	s.text += n * s.width[0]
	size := s.text
	for _, v := range s.out.Rows.Columns[len(s.spec.Keep):] {
		if v.Len() > len(s.rows) {
			v.Truncate(len(s.rows))
		}
		for v.Len() < len(s.rows) {
			v.AppendNull()
		}
		size += len(v.Bytes)
	}
	if len(s.rows) < train.TargetRows && size < train.TargetBytes {
		return nil
	}
	s.repeatInput()
	return s.out.Flush()
}

// repeatInput copies the kept input columns beside each row that the functions gave.
func (s *series) repeatInput() {
	s.repeated.Select(&s.kept, s.rows)
	s.out.Rows.Len, s.out.Rows.Diffs, s.out.Rows.Origins = s.repeated.Len, s.repeated.Diffs, s.repeated.Origins
	s.rows, s.text = s.rows[:0], 0
}
