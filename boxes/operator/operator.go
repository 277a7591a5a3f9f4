// Package operator is the contract between the engine and the operators that run the boxes of a graph.
//
// An operator is a deterministic function of the trains pushed into it: it reads no clock, starts no
// goroutine, and never lets the order of a Go map show. Which rows it sends does not depend on how
// its input was cut into trains. It sends each row as soon as the watermarks prove the row final, and
// promises for each time column the greatest watermark that it can.
//
// On an arc that retracts, a row is retracted only after an identical one was inserted.
//
// Every operator implements Box. The engine finds Waiter, Settler, Keyed and Timer by type assertion.
package operator

import (
	"errors"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Box is an operator with numbered input ports.
type Box interface {
	// Push hands the box a train, which may have no rows and only move watermarks.
	Push(port int, t *train.Train) error
	// End says that an input is over. When the last has ended, the box sends all that it holds.
	End(port int) error
	// StateBytes is the memory that the box holds between trains. It is cheap enough to ask after each.
	StateBytes() int
	// Archive saves the box's state, or restores it into a new box for the same node. It is called
	// between commits: after Settle, and never after the box has returned an error.
	//
	// A restored box goes on exactly as the saved one would. Its keys, slots and rows have other
	// numbers, so the order of those numbers must never show in the output.
	Archive(a *state.Archive)
}

// Constructor makes the operator for a node of the graph, whose spec it is given with its own type.
type Constructor[S graph.Spec] func(node *graph.Box, spec S, out Outlet, env *eval.Env) (Box, error)

// Builder makes the operator for a node of any kind.
type Builder func(node *graph.Box, out Outlet, env *eval.Env) (Box, error)

// ErrSatisfied is returned by a box that has sent its last row and wants no more input. It is not a
// failure: the engine ends the box's output and stops pushing to it.
var ErrSatisfied = errors.New("the box needs no more input")

// Waiter is a box that holds rows back until a watermark passes. Its spec says which, in WaitsOn.
type Waiter interface {
	// Awaited is the least watermark on an input that would make the box send something.
	Awaited(port int) (watermark int64, waiting bool)
}

// Settler is a box that gathers what a commit changes, and sends the net effect when the commit ends.
type Settler interface {
	// Settle sends the gathered changes. The engine calls it, upstream boxes first, only between commits:
	// once before the first, and after each commit whose results it needs apart from those of the next.
	Settle() error
}

// Keyed is a Settler of one input that treats each key independently, and uses its outlet only in Settle.
// Several copies of it can therefore run side by side, each with a share of the keys. Its spec is graph.Partitioned.
type Keyed interface {
	Box
	Settler
	// PushRows is Push for some of a train's rows. Hashes has the hash of each one's key, as keys.Hash gives it.
	PushRows(t *train.Train, rows []int32, hashes []uint64)
}

// Timer is a box that acts at a wall-clock time. It learns the time only from commits, through Env.Now.
type Timer interface {
	// Deadline is when the box next has something to do.
	Deadline() (at int64, set bool)
	// Ring is called before the first train of a commit whose time is at or past the deadline. The
	// engine makes such a commit if no other comes.
	Ring() error
}

// Outlet is a box's connection to the rest of its query. A box that gets an error from it returns
// that error at once, and is not used again.
type Outlet interface {
	// Send passes a train to the boxes after an output port. They may use it only until Send returns.
	// The watermarks on a train must hold for all later rows, so when a box sends several trains at a
	// time, all but the last carry the old watermarks.
	Send(port int, t *train.Train) error
	// Connected reports whether any box reads an output port.
	Connected(port int) bool
	// Late records that a row of the train being pushed came too late, judged by a time column.
	Late(t *train.Train, row, timeColumn int)
	// Reject reports a row that cannot be computed. If it returns nil, as it does in a continuous
	// query, the box leaves the row out and goes on. When the failure ends, the box reports the same
	// values and cause again, as a retraction.
	Reject(t *train.Train, row int, cause error) error
	// Poll returns an error if the query is to stop. Send does the same, so only a loop that can
	// run long without sending has to call it.
	Poll() error
}

// WatermarkRewinder is an Outlet of a query whose input watermarks can be moved back. The engine ensures
// that a watermark never goes back past rows that the box has already sent.
type WatermarkRewinder interface {
	// IsRewinding reports whether the train being pushed lowers a watermark. Only then does the box lower its own.
	IsRewinding() bool
}

// Stateless is embedded by a box that keeps nothing from one train to the next, and so needs only Push.
type Stateless struct{}

// End implements Box.
func (Stateless) End(int) error { return nil }

// StateBytes implements Box.
func (Stateless) StateBytes() int { return 0 }

// Archive implements Box.
func (Stateless) Archive(*state.Archive) {}

// RequireSettled fails a save in the middle of a commit, because an archive does not include gathered changes.
func RequireSettled(a *state.Archive, settled bool) {
	if !settled && !a.Loading() {
		a.Fail(sqlerr.New(sqlerr.InternalError, "a box was saved before it had settled"))
	}
}
