package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// collations are the names of code-point order, which is the only one.
var collations = []string{"default", "C", "POSIX", "C.utf8", "ucs_basic"}

// Collation reads a COLLATE for a value of some type. It gives "" for the type's own.
func Collation(clause *pg.CollateClause, of types.Type) (string, error) {
	words, name, element := Words(clause.Collname), LastWord(clause.Collname), of.Kind.Element()
	switch {
	case !scalar.IsCollatable(of):
		return "", sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", of.Bare()).At(clause.Location)
	case len(words) > 1 && words[len(words)-2] != catalog.SystemSchema:
		return "", sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, strings.Join(words, ".")).At(clause.Location)
	case !slices.Contains(collations, name):
		return "", sqlerr.Unsupported("collation %q", name).At(clause.Location).WithHint(`Text sorts by code point, as under COLLATE "C".`)
	case element == types.Name && name == "C", element != types.Name && name == "default":
		return "", nil
	}
	return name, nil
}
