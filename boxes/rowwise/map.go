package rowwise

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// mapper is the Map box. A column that it passes on unchanged is not copied.
type mapper struct {
	operator.Stateless
	out      operator.Outlet
	program  *eval.Program
	computed train.Train

	// These are used only for a train in which some row fails.
	keptRows []int32
	kept     *train.Train
}

// NewMap makes the operator that computes expressions for each row.
func NewMap(node *graph.Box, spec *graph.Map, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	program, err := eval.Compile(spec.Exprs, env)
	if err != nil {
		return nil, err
	}
	return lazyIfLocking(node, spec, &mapper{out: out, program: program}), nil
}

func (m *mapper) Push(_ int, t *train.Train) error {
	columns, failures := m.program.Run(t)
	m.computed = train.Train{Columns: columns, Len: t.Len, Diffs: t.Diffs, Origins: t.Origins}
	if len(failures) == 0 {
		return m.out.Send(0, &m.computed)
	}
	if err := emit.RejectAll(m.out, t, failures); err != nil {
		return err
	}
	return m.sendWithout(failures)
}

func (m *mapper) sendWithout(failures []eval.RowError) error {
	m.keptRows = m.keptRows[:0]
	for row := range m.computed.Len {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
		} else {
			m.keptRows = append(m.keptRows, int32(row))
		}
	}
	if m.kept == nil {
		m.kept = train.New(m.computed.Types())
	}
	m.kept.Select(&m.computed, m.keptRows)
	return m.out.Send(0, m.kept)
}
