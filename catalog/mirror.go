package catalog

import "slices"

// Mirror says which table of another database a table is a copy of.
type Mirror struct {
	Source uint64 `json:"source"` // the ID of the source that writes it
	Schema string `json:"schema"`
	Table  string `json:"table"`
	// Refreshes counts the times that the source has been told to copy it again.
	Refreshes int64 `json:"refreshes,omitempty"`
}

// Mirrors lists the tables that a source mirrors, oldest first.
func (s *Snapshot) Mirrors(source *Relation) []*Relation {
	if source.Kind != Source {
		return nil
	}
	return slices.DeleteFunc(s.Users(source), func(r *Relation) bool { return r.Mirror == nil })
}

// MirrorsUnder lists the mirrors among some relations, and beneath those that are views of either kind.
func (s *Snapshot) MirrorsUnder(ids []uint64) (list []*Relation) {
	seen := map[uint64]bool{}
	for open := slices.Clip(ids); len(open) > 0; open = open[1:] {
		r := s.ByID(open[0])
		if r == nil || seen[r.ID] {
			continue
		}
		if seen[r.ID] = true; r.Mirror != nil {
			list = append(list, r)
		} else if r.Kind == View || r.Kind == MaterializedView {
			open = append(open, r.Uses()...)
		}
	}
	return list
}
