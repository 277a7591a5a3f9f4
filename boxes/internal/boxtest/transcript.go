package boxtest

import (
	"fmt"

	"aurora-sql/boxes/operator"
	"aurora-sql/internal/value/train"
)

// Transcript is an Outlet that writes down all that a box does.
type Transcript struct {
	operator.Outlet
	forwards bool
	Lines    []string
}

// Send implements operator.Outlet.
func (s *Transcript) Send(port int, t *train.Train) error {
	s.Lines = append(s.Lines, fmt.Sprint("port ", port, ", diffs ", t.Diffs))
	for row := range t.Len {
		s.note("row", t, row)
	}
	for i, column := range t.Columns {
		if column.Watermark != train.NoWatermark {
			s.Lines = append(s.Lines, fmt.Sprint("column ", i, " has watermark ", column.Watermark))
		}
	}
	if !s.forwards {
		return nil
	}
	return s.Outlet.Send(port, t)
}

// Late implements operator.Outlet.
func (s *Transcript) Late(t *train.Train, row, timeColumn int) {
	if s.note("late", t, row); s.forwards {
		s.Outlet.Late(t, row, timeColumn)
	}
}

// Reject implements operator.Outlet.
func (s *Transcript) Reject(t *train.Train, row int, cause error) error {
	if s.note(cause.Error(), t, row); !s.forwards {
		return nil
	}
	return s.Outlet.Reject(t, row, cause)
}

func (s *Transcript) note(what string, t *train.Train, row int) {
	line := what + ": "
	for _, column := range t.Columns {
		if line += FormatRow([]train.Value{column.Value(row)}); column.Arrival(row) != train.NoWatermark {
			line += fmt.Sprint("(arrived at ", column.Arrival(row), ") ")
		}
	}
	s.Lines = append(s.Lines, line)
}
