// Package guard keeps a panic from ending the server. In Go, one that reaches the top of any goroutine
// ends the process, so every goroutine, task and timer that does real work runs it through here.
package guard

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime/debug"

	"aurora-sql/internal/base/sqlerr"
)

// Unwind is the value of a deliberate panic, which stops the work and is not reported as an error.
type Unwind struct{}

// Run turns a panic in some work into an internal error, and logs its stack. The work must release its
// locks by defer. A nil logger is the default one.
func Run(logger *slog.Logger, what string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil && cause != (Unwind{}) {
			cmp.Or(logger, slog.Default()).Error("recovered from a panic", "in", what, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause).
				WithHint("This is a bug in aurora-sql. The server's log has the details.")
		}
	}()
	return work()
}

// Do is Run for work that has nobody to give an error to. It reports whether the work came to its end.
func Do(logger *slog.Logger, what string, work func()) (ok bool) {
	return Run(logger, what, func() error {
		work()
		return nil
	}) == nil
}
