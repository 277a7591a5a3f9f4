package temporal

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Never is an instant that no clock will reach, in about the year 5000. A forecast looks no further.
const Never = 3000 * 365 * datetime.Day

// Forecast finds, for each row, the first instant after Env.Now at which one comparison may change its value.
//
// A binary search takes about 57 steps. But most rows change at the same distance from their own time, as in ts > now()
// - d, or all at once, as at midnight. So the distance and the instant of the last search are tried first.
type Forecast struct {
	env     *eval.Env
	columns []int         // those of the input that the comparison reads
	outlook *eval.Program // whether a row is steady for ever, and the row's own time
	steady  *eval.Predicate
	perDay  bool // the row's own time is a date

	lastChange, lastDistance int64

	input, probe *train.Train // the columns that are read; some of their rows, with the instant to test after them
	instants     *train.Vector
	open         []search
	tested       []*search
	rows         []int32
}

// search is the binary search for one row: the comparison keeps its value until low, and may have changed by high.
type search struct {
	row             int32
	time, low, high int64
}

func (s *search) isOver() bool { return s.high-s.low <= 1 }

// NewForecast prepares a comparison that Comparisons has listed.
func NewForecast(comparison *expr.Expr, env *eval.Env) (_ *Forecast, err error) {
	f := &Forecast{env: env, input: &train.Train{}, probe: &train.Train{}, instants: train.NewVector(types.Timestamptz.Type())}
	comparison = comparison.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Column {
			return nil
		}
		if !slices.Contains(f.columns, e.Index) {
			f.columns, f.probe.Columns = append(f.columns, e.Index), append(f.probe.Columns, train.NewVector(e.Type))
		}
		return expr.NewColumn(slices.Index(f.columns, e.Index), e.Type)
	})
	f.probe.Columns = append(f.probe.Columns, f.instants)
	forever, time := steady(comparison, expr.NewConst(train.Int(types.Timestamptz, Never))), ownTime(comparison)
	if forever == nil {
		return nil, sqlerr.New(sqlerr.InternalError, "a comparison with the clock cannot be forecast")
	}
	f.perDay = time.Type.Kind == types.Date
	if f.outlook, err = eval.Compile([]*expr.Expr{forever, time}, env); err != nil {
		return nil, err
	}
	f.steady, err = eval.CompilePredicate(steady(comparison, expr.NewColumn(len(f.columns), f.instants.Type)), env)
	return f, err
}

// ownTime finds the time of the row that a comparison is about, or gives a constant.
func ownTime(comparison *expr.Expr) *expr.Expr {
	time := expr.NewConst(train.Int(types.Timestamptz, 0))
	comparison.Any(func(e *expr.Expr) bool {
		found := isDated(e.Type.Kind) && !moves(e) && e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column })
		if found {
			time = expr.NewTry(e) // it may be in a branch that the row does not take
		}
		return found
	})
	return time
}

// Lower sets changes[row], for each row of a train, to the instant of the comparison's next change, if that is earlier.
func (f *Forecast) Lower(changes []int64, t *train.Train) {
	f.begin(t)
	f.guess()
	if f.collect(changes); len(f.open) > 0 {
		first := &f.open[0]
		f.bisect(f.open[:1])
		f.lastChange, f.lastDistance = first.high, first.high-first.time
		f.guess()
		f.bisect(f.open)
		f.collect(changes)
	}
}

// begin opens a search for each row that is not steady for ever.
func (f *Forecast) begin(t *train.Train) {
	f.input.Columns, f.input.Len, f.open = f.input.Columns[:0], t.Len, f.open[:0]
	for _, column := range f.columns {
		f.input.Columns = append(f.input.Columns, t.Columns[column])
	}
	results, failures := f.outlook.Run(f.input)
	forever, times := results[0], results[1].Ints
	for row := range t.Len {
		if forever.IsNull(row) || forever.Ints[row] == 0 {
			s := search{row: int32(row), time: times[row], low: f.env.Now - 1, high: Never}
			if f.perDay {
				s.time *= datetime.Day
			}
			f.open = append(f.open, s)
		}
	}
	// A row that fails already, say by dividing by zero, will not be mended by the clock.
	if len(failures) > 0 {
		f.narrow(f.open, func(*search) int64 { return f.env.Now })
		f.open = slices.DeleteFunc(f.open, func(s search) bool { return s.high == f.env.Now })
	}
	for i := range f.open {
		f.open[i].low = f.env.Now
	}
}

func (f *Forecast) guess() {
	f.narrow(f.open, func(s *search) int64 { return s.time + f.lastDistance })
	f.narrow(f.open, func(s *search) int64 { return s.time + f.lastDistance - 1 })
	f.narrow(f.open, func(*search) int64 { return f.lastChange })
	f.narrow(f.open, func(*search) int64 { return f.lastChange - 1 })
}

func (f *Forecast) bisect(searches []search) {
	for f.narrow(searches, func(s *search) int64 { return s.low + (s.high-s.low)/2 }) {
	}
}

// narrow tests each row at an instant, unless the answer is known. It reports whether it tested any.
func (f *Forecast) narrow(searches []search, instantFor func(*search) int64) bool {
	f.tested, f.rows = f.tested[:0], f.rows[:0]
	f.probe.Reset()
	for i := range searches {
		s := &searches[i]
		if instant := instantFor(s); s.low < instant && instant < s.high {
			f.tested, f.rows, f.instants.Ints = append(f.tested, s), append(f.rows, s.row), append(f.instants.Ints, instant)
		}
	}
	if f.probe.Len = len(f.rows); f.probe.Len == 0 {
		return false
	}
	for i, column := range f.input.Columns {
		f.probe.Columns[i].AppendRows(column, f.rows)
	}
	steadyRows, _ := f.steady.Select(f.probe) // an error counts as a change too
	for i, s := range f.tested {
		if len(steadyRows) > 0 && int(steadyRows[0]) == i {
			s.low, steadyRows = f.instants.Ints[i], steadyRows[1:]
		} else {
			s.high = f.instants.Ints[i]
		}
	}
	return true
}

// collect records the results of the finished searches, and removes them.
func (f *Forecast) collect(changes []int64) {
	f.open = slices.DeleteFunc(f.open, func(s search) bool {
		if s.isOver() {
			changes[s.row] = min(changes[s.row], s.high)
		}
		return s.isOver()
	})
}
