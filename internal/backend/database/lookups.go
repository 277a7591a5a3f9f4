package database

import (
	"cmp"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

const noLookups = "none"

// parseLookups reads the option lookups.
func parseLookups(option sqlfront.Option) (catalog.Lookups, error) {
	switch value := catalog.Lookups(strings.ToLower(option.Text)); value {
	case noLookups:
		return catalog.NoLookups, nil
	case catalog.JoinLookups, catalog.AllLookups:
		return value, nil
	}
	return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "lookups": "%s"`, option.Text).
		WithHint("It is 'none', 'joins' or 'all'.")
}

func showLookups(value catalog.Lookups) string {
	return "lookups = " + sqlfront.QuoteLiteral(cmp.Or(string(value), noLookups))
}
