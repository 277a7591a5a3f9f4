package checkpoint_test

import (
	"context"
	"errors"
	"testing"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// number is a saver whose state is its position.
type number struct {
	checkpoint.Tracker
	store    state.Store
	file     string
	position int64
	err      error
}

func (n *number) Checkpoint() *checkpoint.Tracker { return &n.Tracker }

func (n *number) Draft(context.Context) (*state.Draft, int64, error) {
	if n.err != nil {
		return nil, 0, n.err
	}
	d, err := n.store.Draft(n.file, func(a *state.Archive) { state.Int(a, &n.position) })
	return d, n.position, err
}

func (n *number) stored(t *testing.T) (position int64) {
	_, err := n.store.Load(n.file, func(a *state.Archive) { state.Int(a, &position) })
	exectest.Check(t, err)
	return position
}

func TestASaverThatFailsDoesNotStopTheRest(t *testing.T) {
	db := exectest.NewDatabase(t)
	m := checkpoint.NewManager(db.Log, db.Store, db.Clock, func() error { return nil })
	broken, sound := &number{err: errors.New("broken")}, &number{store: db.Store, file: checkpoint.QueryFile(1), position: 7}
	if err := m.Save(t.Context(), []checkpoint.Saver{broken, sound}); !errors.Is(err, broken.err) {
		t.Fatalf("got %v, want the saver's error", err)
	}
	if status := m.Status(); sound.stored(t) != 7 || sound.Position() != 7 || status.Count != 1 || status.Failures != 1 {
		t.Errorf("stored %d and noted %d, with the status %+v", sound.stored(t), sound.Position(), status)
	}
	exectest.Check(t, m.RemoveUnwanted(nil))
	if sound.stored(t) != 0 {
		t.Error("a file that is not wanted is still there")
	}
}

func TestStateIsNotPublishedAheadOfWhatItDependsOn(t *testing.T) {
	db := exectest.NewDatabase(t)
	m := checkpoint.NewManager(db.Log, db.Store, db.Clock, func() error { return errors.New("not durable") })
	n := &number{store: db.Store, file: checkpoint.QueryFile(1), position: 7}
	if err := m.Save(t.Context(), []checkpoint.Saver{n}); err == nil || n.stored(t) != 0 || n.Position() != 0 {
		t.Errorf("stored %d and noted %d, with the error %v", n.stored(t), n.Position(), err)
	}
}

func TestLargerStateIsSavedLessOften(t *testing.T) {
	var small, large checkpoint.Tracker
	small.Note(1, 1<<10, 0)
	large.Note(1, 1<<30, 0)
	small.AddWork(checkpoint.IntervalRows)
	large.AddWork(checkpoint.IntervalRows)
	if !small.IsDue() || large.IsDue() || !small.IsAffordable(datetime.Second) || large.IsAffordable(datetime.Second) {
		t.Error("only the small state should be saved after that much work, or after a second")
	}
}
