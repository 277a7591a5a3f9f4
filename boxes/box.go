// Package boxes holds the operators, one to a file.
//
// A box is a deterministic function of the trains pushed into it: it reads no clock, starts no
// goroutine, and never lets the order of a Go map show. Which rows it sends does not depend on how
// its input was cut into trains. It sends each as soon as the watermarks prove it final, and
// promises for each time column the greatest watermark that it can.
//
// On an arc that retracts, a row is taken back only after an identical one was added.
package boxes

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Box is an operator with numbered input ports.
type Box interface {
	// Push hands it a train, which may have no rows and only move watermarks.
	Push(port int, t *train.Train) error
	// End says that an input is over. When the last has ended, the box sends all that it holds.
	End(port int) error
	// StateBytes is the memory that it holds between trains. It is cheap enough to ask after each.
	StateBytes() int
	// Archive saves its state, or restores that into a box that is fresh from New for the same node. It
	// is for between commits: after Settle, and not after the box has returned an error.
	//
	// A restored box goes on exactly as the saved one would. Its keys, slots and rows have other
	// numbers, so the order of those must never show.
	Archive(a *state.Archive)
}

// Waiter is a box that holds rows back until a watermark passes.
type Waiter interface {
	// Awaited is the least watermark on an input that would make it send something.
	Awaited(port int) (watermark int64, waiting bool)
}

// Settler is a box that gathers what a commit changes, and sends the net effect at its end.
type Settler interface {
	// Settle is called, upstream boxes first, when the input is that of a whole number of commits:
	// once before the first, and after each whose results are wanted by themselves.
	Settle() error
}

// Keyed is a Settler of one input that treats each key by itself, and uses its outlet only while it settles.
// Copies of it can therefore share the keys out.
type Keyed interface {
	Box
	Settler
	// Keys lists the columns of the key.
	Keys() []int
	// PushRows is Push for some of a train's rows. Hashes has the hash of each one's key, as keys.Hash gives it.
	PushRows(t *train.Train, rows []int32, hashes []uint64)
}

// Timer is a box that acts at a time by the wall clock, which it knows only as that of a commit.
type Timer interface {
	// Deadline is when it next has something to do.
	Deadline() (at int64, set bool)
	// Ring is called before the first train of a commit whose time, which Env.Now then holds, is at or
	// past the deadline. The engine makes such a commit if no other comes.
	Ring() error
}

// Outlet is a box's connection to the rest of its query. A box that gets an error from it returns
// that error at once, and is not used again.
type Outlet interface {
	// Send lends a train to whatever an output port feeds. The watermarks on every train must hold
	// for the rows still to come, so the trains before the last of a burst repeat the old ones.
	Send(port int, t *train.Train) error
	// Connected reports whether an output port feeds anything.
	Connected(port int) bool
	// Late records that a row of the train being pushed came too late, judged by a time column.
	Late(t *train.Train, row, timeColumn int)
	// Reject reports a row that cannot be computed. If it returns nil, as it does in a continuous
	// query, the box leaves the row out and goes on. When the failure ends, the box reports the same
	// values and cause again, in a row that is taken back.
	Reject(t *train.Train, row int, cause error) error
	// Poll returns an error if the query is to stop. Send does the same, so only a loop that can
	// run long without sending has to call it.
	Poll() error
}

// Retreat is an Outlet of a query whose inputs' watermarks can be taken back. The engine sees to it that
// a box's input never goes back over rows that the box has sent.
type Retreat interface {
	// TakesBack reports whether the train being pushed lowers a watermark. Only then does the box lower its own.
	TakesBack() bool
}

// stateless is embedded by the boxes that keep nothing from one train to the next.
type stateless struct{}

func (stateless) End(int) error          { return nil }
func (stateless) StateBytes() int        { return 0 }
func (stateless) Archive(*state.Archive) {}

// RequireSettled refuses to save a box in the middle of a commit, whose changes no archive has.
func RequireSettled(a *state.Archive, settled bool) {
	if !settled && !a.Loading() {
		a.Fail(sqlerr.New(sqlerr.InternalError, "a box was saved before it had settled"))
	}
}

// rejectAll reports the rows of a train for which an expression failed.
func rejectAll(out Outlet, t *train.Train, failures []eval.RowError) error {
	for _, failure := range failures {
		if err := out.Reject(t, failure.Row, failure.Err); err != nil {
			return err
		}
	}
	return nil
}

// retractFailure reports that a row which the box has rejected is gone, or no longer fails in that way.
func retractFailure(out Outlet, t *train.Train, row int, cause error) error {
	gone := train.New(t.Types())
	gone.AppendRange(t, row, row+1)
	gone.Diffs = []int8{takenBack}
	return out.Reject(gone, 0, cause)
}
