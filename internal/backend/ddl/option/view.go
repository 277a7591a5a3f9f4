package option

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func parseCheckOption(option sqlfront.Option) (catalog.CheckOption, error) {
	if value := catalog.CheckOption(strings.ToLower(option.Text)); value == catalog.LocalCheck || value == catalog.CascadedCheck {
		return value, nil
	}
	return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, option.Text).
		WithDetail(`Valid values are "local" and "cascaded".`)
}
