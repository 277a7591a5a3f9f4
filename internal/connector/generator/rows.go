package generator

import (
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// rowMaker makes the rows of one job.
type rowMaker struct {
	*Generator
	job    *job.Job
	writer *intake.Writer
	draws  []translate.Draw
	inputs *train.Train // a column for each draw
	gap    gaps
	walks  map[int]*walk // by draw
}

func (m *rowMaker) prepare() (err error) {
	m.draws, m.inputs, m.gap, m.walks = m.job.Plan.Draws, &train.Train{}, newGaps(m.options), map[int]*walk{}
	if m.writer, err = intake.NewWriter(m.job); err != nil {
		return err
	}
	saved := m.job.Progress.Records(walkPrefix)
	for i, draw := range m.draws {
		m.inputs.Columns = append(m.inputs.Columns, train.NewVector(draw.Type))
		if draw.Kind == translate.DrawWalk {
			args, err := eval.Compile(draw.Args, &m.job.Env)
			if err != nil {
				return err
			}
			if m.walks[i], err = loadWalk(len(m.walks), args, m.options.Sources, saved); err != nil {
				return err
			}
		}
	}
	return m.job.Grow(8 * (len(m.draws)*train.TargetRows + len(m.walks)*int(m.options.Sources)))
}

// fill writes a step's rows and moves its progress. It says when the next step is due.
func (m *rowMaker) fill(s *intake.Step) (next int64, err error) {
	at := &s.Totals
	if at.Time < m.since {
		at.Time, at.Fraction = m.since, 0
	}
	for !s.Enough() && m.arrive(at, s.Began) {
		if err := s.Write(m.inputs, m.draw()); err != nil {
			return 0, err
		}
	}
	for _, w := range m.walks {
		w.save(s.Records)
	}
	switch due := m.gap.after(*at).Time; {
	case m.left(*at) == 0:
		return never, nil
	case due <= s.Began:
		return due, nil
	default:
		return max(due, s.Began+intake.StepInterval), nil
	}
}

// arrive fills the input train with the next rows that are due by a time, and reports whether there are any.
func (m *rowMaker) arrive(at *job.Totals, by int64) bool {
	m.inputs.Reset()
	columns := m.inputs.Columns
	numbers, sources, times := columns[translate.DrawNumber], columns[translate.DrawSource], columns[translate.DrawTime]
	source := at.Done % m.options.Sources
	for range min(m.left(*at), train.TargetRows) {
		next := m.gap.after(*at)
		if next.Time > by {
			break
		}
		*at, source = next, source+1
		numbers.Ints, sources.Ints, times.Ints = append(numbers.Ints, at.Done), append(sources.Ints, source), append(times.Ints, at.Time)
		if source == m.options.Sources {
			source = 0
		}
	}
	m.inputs.Len = len(numbers.Ints)
	return m.inputs.Len > 0
}

// draw fills the random columns of the train.
func (m *rowMaker) draw() (failures []eval.RowError) {
	numbers := m.inputs.Columns[translate.DrawNumber].Ints
	seed := m.options.Seed ^ m.host.Engine.Timeline() // a restored server must not repeat the original's UUIDs
	for i, draw := range m.draws {
		out, rng := m.inputs.Columns[i], newRandom(seed, i)
		switch draw.Kind {
		case translate.DrawUniform:
			out.Floats = drawEach(out.Floats, numbers, rng.uniform)
		case translate.DrawNormal:
			out.Floats = drawEach(out.Floats, numbers, rng.normal)
		case translate.DrawExponential:
			out.Floats = drawEach(out.Floats, numbers, rng.exponential)
		case translate.DrawUUID:
			for _, n := range numbers {
				id := rng.uuid(n)
				out.AppendText(id[:])
			}
		case translate.DrawWalk:
			failures = append(failures, m.walks[i].advance(m.inputs, rng, out)...)
		}
	}
	return failures
}

func drawEach(values []float64, numbers []int64, draw func(n int64) float64) []float64 {
	for _, n := range numbers {
		values = append(values, draw(n))
	}
	return values
}
