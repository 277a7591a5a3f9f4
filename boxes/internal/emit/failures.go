package emit

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// RejectAll reports the rows of a train for which an expression failed.
func RejectAll(out operator.Outlet, t *train.Train, failures []eval.RowError) error {
	for _, failure := range failures {
		if err := out.Reject(t, failure.Row, failure.Err); err != nil {
			return err
		}
	}
	return nil
}

// RetractFailure reports that a row which the box has rejected is gone, or has stopped failing in that way.
func RetractFailure(out operator.Outlet, t *train.Train, row int, cause error) error {
	gone := train.New(t.Types())
	gone.AppendRange(t, row, row+1)
	gone.Diffs = []int8{train.Retraction}
	return out.Reject(gone, 0, cause)
}

// failureBytes is about what an entry of Failures takes, with its error.
const failureBytes = 256

// Failures has the causes for which a box has rejected some rows that it holds, so that it can retract those
// failures. The box chooses the ids. The zero value is empty.
type Failures map[int32]error

// Set notes a cause, and reports nothing.
func (f *Failures) Set(id int32, cause error) {
	if *f == nil {
		*f = Failures{}
	}
	(*f)[id] = cause
}

// Reject reports that a stored row fails, and notes the cause.
func (f *Failures) Reject(out operator.Outlet, id int32, store *rowstore.Store, ref rowstore.Ref, cause error) error {
	f.Set(id, cause)
	t, row := store.At(ref)
	return out.Reject(t, row, cause)
}

// Retract reports that the failure of a stored row has ended, and forgets the cause.
func (f *Failures) Retract(out operator.Outlet, id int32, store *rowstore.Store, ref rowstore.Ref) error {
	cause := (*f)[id]
	if delete(*f, id); len(*f) == 0 {
		*f = nil // a map never shrinks
	}
	t, row := store.At(ref)
	return RetractFailure(out, t, row, cause)
}

// Archive saves or restores the cause for one id, and reports whether there is one.
func (f *Failures) Archive(a *state.Archive, id int32) bool {
	cause := (*f)[id]
	if a.Version() >= state.WithFailingRows {
		a.Failure(&cause)
	}
	if cause != nil {
		f.Set(id, cause)
	}
	return cause != nil
}

// Bytes is about the memory in use.
func (f *Failures) Bytes() int { return failureBytes * len(*f) }
