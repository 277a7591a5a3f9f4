package timebound

import (
	"math"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// maxOffset keeps sums of offsets and times from overflowing.
const maxOffset = 1 << 60

// sum is a sum of columns, negated columns and constants.
type sum struct {
	typer             *typing.Typer
	added, subtracted []int
	offset            int64
	margin            int64 // how far off offset may be, because the lengths of days and months vary
}

// add adds an expression to the sum, or reports false if it is not of that form.
func (s *sum) add(e *expr.Expr, negate bool) bool {
	switch {
	case e.Op == expr.Column && negate:
		s.subtracted = append(s.subtracted, e.Index)
	case e.Op == expr.Column:
		s.added = append(s.added, e.Index)
	case scalar.ReadsNoColumn(e):
		return s.addConstant(e, negate)
	case e.Op == expr.Cast || e.Op == expr.Assign:
		from, to := e.Args[0].Type, e.Type
		keepsValue := from.IsInteger() && to.IsInteger() && from.Size() <= to.Size() ||
			from.IsTimestamp() && to.IsTimestamp() && to.Mod() < 0 && s.typer.InUTC()
		return keepsValue && s.add(e.Args[0], negate)
	case e.Op == expr.Call && len(e.Args) == 2 && (e.Name == "+" || e.Name == "-"):
		return s.add(e.Args[0], negate) && s.add(e.Args[1], negate != (e.Name == "-"))
	default:
		return false
	}
	return true
}

func (s *sum) addConstant(e *expr.Expr, negate bool) bool {
	if e.Type.Kind != types.Interval && !e.Type.IsInteger() || !scalar.IsFixed(e) {
		return false
	}
	value, known, err := s.typer.Evaluate(e)
	if !known {
		return true // a parameter of a statement that is only being described
	}
	if err != nil || value.Null {
		return false
	}
	span := value.Interval
	if math.Abs(float64(value.Int))+math.Abs(float64(span.Micros))+
		(math.Abs(float64(span.Days))+31*math.Abs(float64(span.Months)))*float64(datetime.Day) > maxOffset {
		return false
	}
	offset := value.Int + span.Micros + (int64(span.Days)+30*int64(span.Months))*datetime.Day
	if negate {
		offset = -offset
	}
	s.offset += offset
	if span.Months != 0 {
		s.margin += (max(int64(span.Months), -int64(span.Months)) + 3) * datetime.Day
	} else if span.Days != 0 && !s.typer.InUTC() {
		s.margin += datetime.Day
	}
	return max(s.offset, -s.offset)+s.margin <= maxOffset
}
