package staging

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// CheckWholeRowReaders refuses to add or drop a column of a relation if a check or an index reads its whole row. That would
// go on seeing the columns that there were.
func (c *Change) CheckWholeRowReaders(r *catalog.Relation) error {
	reader := translate.Reader{Catalog: c.catalog}
	for _, part := range c.catalog.Parts(r) {
		if slices.ContainsFunc(part.Texts(), func(text *catalog.Query) bool { return reader.ReadsWholeRow(text, r) }) {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot add or drop a column of %s because %s reads its whole row", c.describe(whole(r)), c.describe(whole(part))).
				WithHint("Drop that first, and add it again afterwards.")
		}
	}
	return nil
}
