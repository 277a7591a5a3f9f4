package exec

import (
	"fmt"
	"runtime/debug"

	"aurora-sql/internal/sqlerr"
)

// guard turns a panic in some work into an error, so that it ends that work and not the server. The work
// must release its locks by defer. All that runs outside a session's goroutine is guarded.
func (e *Engine) guard(what string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil && cause != (eviction{}) {
			e.logger.Error("recovered from a panic", "in", what, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "the query hit an internal error: %v", cause)
		}
	}()
	return work()
}

// guard runs a piece of the pipeline's work so that a panic in it ends this query and nothing else.
func (p *pipeline) guard(work func() error) error { return p.engine.guard(p.label, work) }
