package option

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

func parseCheckOption(option sqlfront.Option) (catalog.CheckOption, error) {
	if value := catalog.CheckOption(strings.ToLower(option.Text)); value == catalog.LocalCheck || value == catalog.CascadedCheck {
		return value, nil
	}
	return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, option.Text).
		WithDetail(`Valid values are "local" and "cascaded".`)
}

// viewHints ask for what holds already. A view is a security barrier to every role that it hides rows from, and has its owner's rights.
var viewHints = map[string]hint{
	"security_barrier": boolean(),
	"security_invoker": func(name, text string) error {
		if value, err := codec.Parse(types.Bool.Type(), text, nil); err == nil && value.Int != 0 {
			return sqlerr.Unsupported("a view with %s", name).WithHint("A view reads its inputs with the rights of its owner.")
		}
		return boolean()(name, text)
	},
}
