package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// mapper is the Map box. A column that it passes on unchanged is not copied.
type mapper struct {
	stateless
	out      Outlet
	program  *eval.Program
	computed train.Train

	// These are used only for a train in which some row fails.
	soundRows []int32
	sound     *train.Train
}

func newMap(spec *graph.Map, out Outlet, env *eval.Env) (Box, error) {
	program, err := eval.Compile(spec.Exprs, env)
	if err != nil {
		return nil, err
	}
	return &mapper{out: out, program: program}, nil
}

func (m *mapper) Push(_ int, t *train.Train) error {
	columns, failures := m.program.Run(t)
	m.computed = train.Train{Columns: columns, Len: t.Len, Diffs: t.Diffs, Origins: t.Origins}
	if len(failures) == 0 {
		return m.out.Send(0, &m.computed)
	}
	if err := rejectAll(m.out, t, failures); err != nil {
		return err
	}
	return m.sendWithout(failures)
}

func (m *mapper) sendWithout(failures []eval.RowError) error {
	m.soundRows = m.soundRows[:0]
	for row := range m.computed.Len {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
		} else {
			m.soundRows = append(m.soundRows, int32(row))
		}
	}
	if m.sound == nil {
		m.sound = train.New(m.computed.Types())
	}
	m.sound.Select(&m.computed, m.soundRows)
	return m.out.Send(0, m.sound)
}
