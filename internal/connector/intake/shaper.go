package intake

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/rejects"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/format"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// shaper makes the target's rows from decoded ones, by a source's plan.
type shaper struct {
	job    *job.Job
	filter *eval.Predicate // nil without WHERE
	inputs *train.Train
	reads  []bool // for each input, whether the plan uses it
	// fieldsOf has, for each of the target's columns, the decoded ones from which it comes. With AS SELECT it has none.
	fieldsOf [][]int
	keyOnly  *catalog.Relation // the target, as a row that is being deleted has to suit it
	selected *train.Train      // the inputs that pass the filter
	out      *format.Rows
}

func newShaper(j *job.Job) (_ *shaper, err error) {
	s := &shaper{job: j, reads: j.Plan.InputsRead(), out: format.NewRows(j.Target.Types())}
	s.inputs = train.New(lists.Map(j.Plan.Inputs, func(input translate.Input) types.Type { return input.Type }))
	s.selected = train.New(s.inputs.Types())
	s.keyOnly = allowingNulls(j.Target, func(column int) bool { return !slices.Contains(j.Target.Key, column) })
	s.fieldsOf = fieldsOf(j)
	if j.Plan.Filter != nil {
		s.filter, err = eval.CompilePredicate(j.Plan.Filter, &j.Env)
	}
	return s, err
}

func allowingNulls(target *catalog.Relation, allows func(column int) bool) *catalog.Relation {
	lenient := target.Copy()
	for i := range lenient.Columns {
		lenient.Columns[i].NotNull = lenient.Columns[i].NotNull && !allows(i)
	}
	return lenient
}

// shape gives the rows to be written, and the origin of each. A message that has a failing row is rejected, with all its rows.
func (s *shaper) shape(step *Step, p *pending) (_ *format.Rows, origins []int32, err error) {
	inputs, failed := s.gather(p), map[int32]error{}
	decodedRow := func(row int) int { return row }
	if s.filter != nil {
		passed, failures := s.filter.Select(inputs)
		for _, failure := range failures {
			failed[p.originOf[failure.Row]] = failure.Err
		}
		inputs, decodedRow = s.choose(inputs, passed), func(row int) int { return int(passed[row]) }
	}
	rows, failures, err := step.compute(inputs, func(row, column int) bool { return s.isSpared(p.rows, decodedRow(row), column) })
	if err != nil {
		return nil, nil, err
	}
	failures = append(failures, s.checkGeneration(p.rows, rows.Len, decodedRow)...)
	for row, cause := range step.check(rows, failures, func(row int) *catalog.Relation { return s.rulesFor(p.rows, decodedRow(row)) }) {
		if origin := p.originOf[decodedRow(row)]; cause != nil && failed[origin] == nil {
			failed[origin] = cause
		}
	}
	for origin := 0; len(failed) > 0 && origin < len(p.origins); origin++ {
		if cause := failed[int32(origin)]; cause != nil {
			where, data := p.quote(&p.origins[origin])
			step.reject(rejects.Failed, cause, where, data)
		}
	}
	if len(failed) == 0 && s.filter == nil && len(p.rows.Ops) == 0 {
		return &format.Rows{Train: rows, Absent: s.emptyOut().Absent, Unchanged: s.out.Unchanged}, p.originOf, nil
	}
	out := s.emptyOut()
	var kept []int32
	for row := range rows.Len {
		if from := decodedRow(row); failed[p.originOf[from]] == nil {
			s.copyChange(p.rows, from, len(kept))
			kept, origins = append(kept, int32(row)), append(origins, p.originOf[from])
		}
	}
	out.AppendRows(rows, kept)
	return out, origins, nil
}

func (s *shaper) emptyOut() *format.Rows {
	s.out.Reset()
	return s.out
}

// choose gives some rows of the inputs. Those that the plan does not read have no values.
func (s *shaper) choose(inputs *train.Train, rows []int32) *train.Train {
	s.selected.Reset()
	for i, column := range inputs.Columns {
		if s.reads[i] {
			s.selected.Columns[i].AppendRows(column, rows)
		}
	}
	s.selected.Len = len(rows)
	return s.selected
}

// copyChange gives a row of the output the operation of a decoded row, and its unchanged columns.
func (s *shaper) copyChange(decoded *format.Rows, from, to int) {
	if op := decoded.Op(from); op != format.Insert {
		s.out.SetOp(to, op)
	}
	for column := range s.out.Unchanged {
		if s.isUnchanged(decoded, from, column) {
			s.out.Unchanged[column].Add(to)
		}
	}
}

// rulesFor gives the target with only those constraints that apply to a change.
func (s *shaper) rulesFor(decoded *format.Rows, row int) *catalog.Relation {
	target := s.job.Target
	switch op := decoded.Op(row); {
	case op == format.Truncate:
		return allowingNulls(target, func(int) bool { return true })
	case op.Removes():
		return s.keyOnly
	case !slices.ContainsFunc(decoded.Unchanged, func(rows train.Bitmap) bool { return rows.Has(row) }):
		return target
	}
	return allowingNulls(target, func(column int) bool { return s.isUnchanged(decoded, row, column) })
}

// gather fills the inputs that the plan reads.
func (s *shaper) gather(p *pending) *train.Train {
	s.inputs.Len = p.rows.Len
	for i, input := range s.job.Plan.Inputs {
		if input.Kind == translate.InputField {
			s.inputs.Columns[i] = p.rows.Columns[input.Field]
			continue
		}
		v := s.inputs.Columns[i]
		v.Reset()
		for row := 0; s.reads[i] && row < p.rows.Len; row++ {
			appendInput(v, input, p, row)
		}
	}
	return s.inputs
}

func appendInput(v *train.Vector, input translate.Input, p *pending, row int) {
	number := func(n int64, isNull bool) {
		if isNull {
			v.AppendNull()
		} else {
			v.Ints = append(v.Ints, n)
		}
	}
	switch o := &p.origins[p.originOf[row]]; input.Kind {
	case translate.InputAbsent:
		v.AppendValue(train.Bool(p.rows.Absent[input.Field].Has(row)))
	case translate.InputRemoves:
		v.AppendValue(train.Bool(p.rows.Op(row).Removes() || p.rows.Op(row) == format.Truncate))
	case translate.InputPartition:
		number(int64(o.partition), o.partition == driver.None)
	case translate.InputOffset:
		number(o.offset, o.offset == driver.None)
	case translate.InputTimestamp:
		number(o.timestamp, o.timestamp == noTimestamp)
	case translate.InputTopic:
		v.Bytes = appendAsText(v.Bytes, []byte(o.topic))
		v.EndText()
	case translate.InputKey:
		if o.key == nil {
			v.AppendNull()
			break
		}
		v.Bytes = appendAsText(v.Bytes, o.key)
		v.EndText()
	case translate.InputHeaders:
		if o.headers == nil {
			v.AppendNull()
			break
		}
		v.AppendText(o.headers)
	}
}
