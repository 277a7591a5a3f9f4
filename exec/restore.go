package exec

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/retention"
)

// holdsOn lets a restore put off a view's retention. Its other Expire boxes stand for now(), which never waits.
func (e *Engine) holdsOn(query Query) func(box int) retention.Holds {
	if !query.expiresRows {
		return nil
	}
	for _, last := range slices.Backward(query.Graph.Boxes) {
		if _, ok := last.Spec.(*graph.Expire); ok {
			return func(box int) retention.Holds {
				if box != last.ID && !query.Graph.Boxes[box].Spec.(*graph.Expire).IsCopy {
					return nil
				}
				return e.log.Holds()
			}
		}
	}
	return nil
}
