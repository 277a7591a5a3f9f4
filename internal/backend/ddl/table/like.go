package table

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// The options of LIKE, as the bits that PostgreSQL's grammar gives them.
const (
	likeComments = 1 << iota
	likeCompression
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	likeStatistics
	likeStorage
)

func findModel(c *staging.Change, like *pg.TableLikeClause) (m model, err error) {
	m.options = like.Options
	switch m.Relation, err = c.FindAny(sqlfront.Table, like.Relation); {
	case err != nil || m.IsComposite():
		return m, err
	case m.Kind != catalog.View && !m.IsStored():
		return m, sqlerr.New(sqlerr.WrongObjectType, `relation "%s" is invalid in LIKE clause`, m.Name).At(like.Relation.Location).
			WithDetail("This operation is not supported for %s.", deparse.Plural(m.Kind))
	}
	return m, c.Catalog().Check(c.Caller().Current, m.Relation, access.Select)
}

// copyColumns gives a new relation the columns that a LIKE stands for.
func copyColumns(c *staging.Change, relation *catalog.Relation, like *pg.TableLikeClause) error {
	m, err := findModel(c, like)
	if err != nil {
		return err
	}
	first := len(relation.Columns)
	for _, original := range m.Columns {
		column := catalog.Column{Name: original.Name, Type: original.Type, Collation: original.Collation, NotNull: original.NotNull}
		if m.includes(likeDefaults) {
			column.Default = original.Default
		}
		if m.includes(likeComments) {
			column.Comment = original.Comment
		}
		if m.includes(likeStorage) {
			column.Hints.Storage = original.Hints.Storage
		}
		if m.includes(likeIdentity) && original.Identity != nil {
			if err := sequence.CopyIdentity(c, relation, &column, original.Identity); err != nil {
				return err
			}
		}
		if err := AppendColumn(relation, column); err != nil {
			return err
		}
	}
	for i := 0; i < len(m.Columns) && m.includes(likeGenerated); i++ {
		relation.Columns[first+i].Generated = constraint.Rebound(m.Columns[i].Generated, m.Relation, relation)
	}
	return nil
}

// model is a relation that a LIKE names, with the options of that.
type model struct {
	*catalog.Relation
	options uint32
}

func (m model) includes(option uint32) bool { return m.options&option != 0 }

func findModels(c *staging.Change, definitions []sqlfront.Column) (models []model, _ error) {
	for _, definition := range definitions {
		if definition.Like != nil {
			found, err := findModel(c, definition.Like)
			if models = append(models, found); err != nil {
				return nil, err
			}
		}
	}
	return models, nil
}

// copyParts gives a relation that has been staged the checks and the indexes that its LIKEs include.
func copyParts(c *staging.Change, id uint64, models []model) error {
	for _, m := range models {
		if err := constraint.CopyLike(c, m.Relation, c.Catalog().ByID(id), m.includes(likeConstraints), m.includes(likeIndexes), m.includes(likeComments)); err != nil {
			return err
		}
	}
	return nil
}
