package catalog

import (
	"fmt"
	"slices"
	"testing"

	"aurora-sql/internal/base/editlog"
)

func TestSinceGivesWhatChangedHoweverLongTheTrail(t *testing.T) {
	s := &Snapshot{}
	for id := uint64(1); id < 2*editlog.MinLength; id++ {
		added, gone := &Relation{ID: id, Name: fmt.Sprint("r", id)}, []*Relation(nil)
		if r := s.ByID(id - 3); r != nil && id%7 != 0 {
			gone = append(gone, r)
		}
		next := s.With(added).Without(gone)
		if changed, dropped := next.Since(s); !slices.Equal(changed, []*Relation{added}) || !slices.Equal(dropped, gone) {
			t.Fatalf("step %d: changed %v and dropped %v", id, changed, dropped)
		}
		if s.Lookup(added.Schema, added.Name) != nil || len(gone) > 0 && s.Lookup(gone[0].Schema, gone[0].Name) == nil {
			t.Fatalf("step %d has changed the snapshot before it", id)
		}
		s = next
	}
}
