package table

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/backend/ddl/staging"
)

// visitRows asks for the one pass over the stored rows that the actions on columns need, if they need any. It comes before the
// validation of constraints, which has to see the new values.
func (a *alteration) visitRows() {
	before, relation := a.before, a.relation()
	switch {
	case len(a.values) > 0:
		a.First(func(ctx context.Context, s staging.Session) error { return s.Rewrite(ctx, before, relation, a.values) })
	case len(layout.Demands(before, relation)) == 0:
	case relation.Kind == catalog.Table || !a.IsBatch(): // the commit would check the rows of a stream in any case
		a.First(func(ctx context.Context, s staging.Session) error { return s.CheckRows(ctx, before, relation) })
	}
}
