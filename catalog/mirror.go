package catalog

import "slices"

// Mirror says which table of another database a table is a copy of.
type Mirror struct {
	Source uint64 `json:"source"` // the ID of the source that writes it
	Schema string `json:"schema"`
	Table  string `json:"table"`
	// Refreshes counts the times that the source has been told to copy it again.
	Refreshes int64 `json:"refreshes,omitempty"`
	// Names has those by which the other database knows the first columns. It is empty until one is renamed.
	Names []string `json:"names,omitempty"`
}

// AsUpstream gives a mirror with the names that its columns have in the other database.
func (r *Relation) AsUpstream() *Relation {
	if len(r.Mirror.Names) == 0 {
		return r
	}
	upstream := r.Copy()
	for i, name := range r.Mirror.Names {
		upstream.Columns[i].Name = name
	}
	return upstream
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
