package pipeline

import (
	"maps"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// maxSeeks is the most places at which a scan enters a heap. For more it reads on through it.
const maxSeeks = 1 << 14

// seekKeys gathers the values that come to a join in one column of its right input.
type seekKeys struct {
	column int
	keys   map[string]bool // nil once there are too many
}

// gatherSeekKeys has the joins that choose a scan's keys gather them.
func (s *scan) gatherSeekKeys() {
	s.seekKeys = make([]*seekKeys, len(s.spec.Contents.Wanted))
	for i, want := range s.spec.Contents.Wanted {
		if want.Values == nil {
			join := s.set.boxes.Nodes()[want.Join]
			s.seekKeys[i] = &seekKeys{want.Column, map[string]bool{}}
			join.ObserveRight(s.seekKeys[i].gather)
		}
	}
}

func (k *seekKeys) gather(t *train.Train) {
	for row := 0; row < t.Len && k.keys != nil; row++ {
		if k.keys[contents.KeyPart(t.Columns[k.column], row)] = true; len(k.keys) > maxSeeks {
			k.keys = nil
		}
	}
}

// prefixes lists, in order, the prefixes of the keys whose rows are worth reading.
func (s *scan) prefixes() []string {
	prefixes := []string{""}
	if !slices.Equal(lists.Map(s.shape.Key, s.shape.Slot), s.spec.Contents.Key) { // DDL has changed it since the query was planned
		return prefixes
	}
	for i := range s.spec.Contents.Wanted {
		parts := s.wantedParts(i)
		if parts == nil || len(prefixes)*len(parts) > maxSeeks {
			break
		}
		var longer []string
		sorted := slices.Sorted(maps.Keys(parts))
		for _, prefix := range prefixes {
			for _, part := range sorted {
				longer = append(longer, prefix+part)
			}
		}
		prefixes = longer
	}
	return prefixes
}

// wantedParts is the set of values for a column of the key, or nil if they are not all known.
func (s *scan) wantedParts(i int) map[string]bool {
	want, nodes := s.spec.Contents.Wanted[i], s.set.boxes.Nodes()
	if want.Values == nil {
		if right := nodes[want.Join].Box.Inputs[graph.Right].Box; !nodes[right.ID].Finished() {
			return nil
		}
		return s.seekKeys[i].keys
	}
	parts := map[string]bool{}
	for _, value := range want.Values {
		v := train.NewVector(value.Type)
		v.AppendValue(value)
		parts[contents.KeyPart(v, 0)] = true
	}
	return parts
}
