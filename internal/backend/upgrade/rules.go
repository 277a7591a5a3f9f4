package upgrade

import (
	"log/slog"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// keepRules marks the persistent queries whose results would differ under the present rules of evaluation. SQL cannot
// express the old rules, and a query that replayed its input under the new ones would not match its stored output.
func keepRules(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if !old.IsPersistent() || !dependsOnRules(old, snapshot) {
			continue
		}
		relation := old.CopyWithQuery()
		relation.Query.Format1 = true
		snapshot = snapshot.With(relation)
		logger.Warn("this query keeps the old rules for zoned windows, keep_time(), operators with a constant NULL and now() in a user's aggregate",
			"name", relation.Name, "hint", "It takes the new ones when CREATE OR REPLACE gives it another text.")
	}
	return snapshot, nil
}

func dependsOnRules(relation *catalog.Relation, snapshot *catalog.Snapshot) bool {
	was, err := translate.Stored(relation, environmentOf(relation, snapshot))
	if err != nil {
		return false
	}
	present := environmentOf(relation, snapshot)
	present.Eval.Format1 = false
	is, err := translate.Stored(relation, present)
	return err != nil || !reflect.DeepEqual(was.Graph, is.Graph) || slices.ContainsFunc(was.Graph.Boxes, bucketsInZone)
}

func bucketsInZone(box *graph.Box) bool {
	return slices.ContainsFunc(box.Spec.Expressions(), func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool {
			return e.Op == expr.Call && e.Name == "time_bucket" && len(e.Args) == 3 && e.Args[2].Type.Kind == types.Text
		})
	})
}
