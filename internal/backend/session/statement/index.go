package statement

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s ddlSession) BuildIndex(ctx context.Context, index *catalog.Relation, checks bool) error {
	transactions := s.session.Transactions
	relation := transactions.Catalog().ByID(index.Of)
	if relation.IsPersistent() {
		_, isNew, err := transactions.Staged().NewQuery(relation)
		if err != nil || isNew && !checks {
			return err
		} else if isNew {
			return s.checkNewView(ctx, relation, index)
		}
	}
	return transactions.Writes().BuildIndex(ctx, relation, index.ID, checks)
}

// checkNewView stands in for BuildIndex where a materialized view has no rows until the transaction commits. Reading it
// previews them, and fails if they break a unique index.
func (s ddlSession) checkNewView(ctx context.Context, view, index *catalog.Relation) error {
	if !index.Index.Unique {
		return nil
	}
	query, err := sqlfront.ParseQuery("SELECT FROM " + sqlfront.QuoteName(view.Schema, view.Name) + " LIMIT 1")
	if err != nil {
		return err
	}
	plan, err := translate.Query(query, s.Environment())
	if err == nil {
		err = s.Query(ctx, plan, func(*train.Train) error { return nil })
	}
	if sqlerr.Is(err, sqlerr.UniqueViolation) {
		return sqlerr.New(sqlerr.UniqueViolation, `could not create unique index "%s"`, index.Name).WithDetail("%s", sqlerr.From(err).Detail)
	}
	return err
}
