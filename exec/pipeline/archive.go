package pipeline

import (
	"aurora-sql/exec/checkpoint"
	"aurora-sql/internal/storage/state"
)

// Archive saves or restores, between two commits, all that the pipeline knows but its failing rows.
func (p *Pipeline) Archive(a *state.Archive) {
	checkpoint.ArchiveCounters(a, &p.done, &p.lateRows, &p.errorRows)
	state.Int(a, &p.stamp.Position, &p.stamp.Time, &p.query.Env.Now)
	for _, s := range p.live {
		state.Int(a, &s.from)
	}
	for _, n := range p.nodes {
		state.Bool(a, &n.finished)
		state.Int(a, &n.openInputs)
		checkpoint.ArchiveCounters(a, &n.rowsIn, &n.rowsOut, &n.nanos)
		if n.operator != nil && !n.finished {
			n.operator.Archive(a)
		}
		if n.fences != nil {
			n.fences.Archive(a)
		}
	}
	p.takeover.Archive(a)
}

// ArchiveFailing saves or restores the failing rows, and reports whether the archive has them.
func (p *Pipeline) ArchiveFailing(a *state.Archive) (known bool) {
	if a.Version() >= state.WithFailingRows {
		known = p.failing != nil
		state.Bool(a, &known)
	} else if p.failing != nil && p.errorRows.Load() == 0 {
		p.failing.Presume()
		return false
	}
	if !known || !a.Check(p.failing != nil) {
		if a.Loading() {
			p.failing = nil
		}
		return false
	}
	p.failing.Archive(a)
	for _, n := range p.nodes {
		state.Int(a, &n.failingRows)
	}
	return true
}

// Restored is called once a checkpoint has been loaded whole.
func (p *Pipeline) Restored() {
	for _, n := range p.nodes {
		n.publishAwaited()
		_ = n.measure() // a refusal stands, and Halted gives it
	}
}
