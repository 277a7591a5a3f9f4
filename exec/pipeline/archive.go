package pipeline

import "aurora-sql/internal/storage/state"

// Archive saves or restores, between two commits, all that the pipeline knows but its failing rows.
func (p *Pipeline) Archive(a *state.Archive) {
	state.Counters(a, &p.Progress.done, &p.errors.late, &p.errors.failed)
	state.Int(a, &p.Progress.stamp.Position, &p.Progress.stamp.Time, &p.query.Env.Now)
	for _, s := range p.Scans.live {
		state.Int(a, &s.from)
	}
	p.boxes.Archive(a)
	p.takeover.Archive(a)
}

// ArchiveFailing saves or restores the failing rows, and reports whether the archive has them.
func (p *Pipeline) ArchiveFailing(a *state.Archive) (known bool) { return p.errors.archiveFailing(a) }

// Restored is called once a checkpoint has been loaded whole.
func (p *Pipeline) Restored() { p.boxes.Restored() }
