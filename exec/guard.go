package exec

import "aurora-sql/internal/base/guard"

// guard runs a piece of the pipeline's work so that a panic in it ends this query and nothing else.
func (p *pipeline) guard(work func() error) error { return guard.Run(p.engine.logger, p.label, work) }
