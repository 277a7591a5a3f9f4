package boxes

import (
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
)

// failureBytes is about what an entry of a failureMap takes, with its error.
const failureBytes = 256

// failureMap has the causes for which a box has rejected some held rows, so that it can take those
// failures back. The box chooses the ids.
type failureMap map[int32]error

func (m *failureMap) set(id int32, cause error) {
	if *m == nil {
		*m = failureMap{}
	}
	(*m)[id] = cause
}

func (m *failureMap) reject(out Outlet, id int32, store *rowstore.Store, ref rowstore.Ref, cause error) error {
	m.set(id, cause)
	t, row := store.At(ref)
	return out.Reject(t, row, cause)
}

func (m *failureMap) retract(out Outlet, id int32, store *rowstore.Store, ref rowstore.Ref) error {
	cause := (*m)[id]
	if delete(*m, id); len(*m) == 0 {
		*m = nil // a map never shrinks
	}
	t, row := store.At(ref)
	return retractFailure(out, t, row, cause)
}

// archive covers one id, and reports whether it has failed.
func (m *failureMap) archive(a *state.Archive, id int32) bool {
	cause := (*m)[id]
	if a.Version() >= state.WithFailingRows {
		a.Failure(&cause)
	}
	if cause != nil {
		m.set(id, cause)
	}
	return cause != nil
}

func (m *failureMap) bytes() int { return failureBytes * len(*m) }
