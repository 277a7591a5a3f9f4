package option

import (
	"errors"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Author is whoever gives a connector its options.
type Author struct {
	Role access.RoleID
	// Secret finds a secret, and fails unless the role may use it.
	Secret func(name *pg.RangeVar) (*catalog.Relation, error)
}

// SetExternal removes and sets options of a connector to another system, and checks them against their declarations. A value
// that is just as SHOW CREATE gives the one in old, with its password hidden, stands for that one.
func (p Parser) SetExternal(connector *catalog.Relation, old map[string]catalog.OptionValue, set, reset []sqlfront.Option, by Author) error {
	values := map[string]catalog.OptionValue{}
	maps.Copy(values, connector.Connector.Options)
	seen := map[string]bool{}
	for i, option := range slices.Concat(set, reset) {
		declared, err := declaration(connector, option)
		switch {
		case err != nil:
		case seen[option.Name]:
			err = errOption(option, "specified more than once")
		case i >= len(set) && declared.Required:
			err = errOption(option, "is required, and so cannot be reset")
		case i >= len(set):
			delete(values, option.Name)
		case option.Secret != nil:
			values[option.Name], err = secretValue(declared, option, by)
		default:
			values[option.Name], err = p.textValue(declared, option, old[option.Name], by)
		}
		if seen[option.Name] = true; err != nil {
			return sqlerr.From(err).At(option.Location)
		}
	}
	for _, declared := range kinds.EndOf(connector).Options {
		if _, given := values[declared.Name]; declared.Required && !given {
			return sqlerr.New(sqlerr.InvalidParameterValue, `%s needs the option "%s"`, describe(connector), declared.Name).WithHint("%s", declared.Doc)
		}
	}
	if len(values) == 0 {
		values = nil // as it would be read back
	}
	connector.Connector.Options = values
	return nil
}

func describe(connector *catalog.Relation) string {
	return "a " + string(connector.Kind) + " of kind " + string(connector.Connector.Driver)
}

func declaration(connector *catalog.Relation, option sqlfront.Option) (driver.Option, error) {
	all := kinds.EndOf(connector).Options
	if i := slices.IndexFunc(all, func(o driver.Option) bool { return o.Name == option.Name }); i >= 0 {
		return all[i], nil
	}
	names := lists.Map(all, func(o driver.Option) string { return o.Name })
	return driver.Option{}, errOption(option, "is not recognized").WithHint("The options of %s are: %s.", describe(connector), strings.Join(names, ", "))
}

func secretValue(declared driver.Option, option sqlfront.Option, by Author) (catalog.OptionValue, error) {
	if !declared.MayBeSecret() {
		return catalog.OptionValue{}, errOption(option, "cannot be a secret").WithHint("Its value could not be kept hidden. Write the value itself.")
	}
	secret, err := by.Secret(option.Secret)
	if err != nil {
		return catalog.OptionValue{}, err
	}
	return catalog.OptionValue{Secret: secret.ID}, check(declared, secret.SecretValue)
}

func (p Parser) textValue(declared driver.Option, option sqlfront.Option, old catalog.OptionValue, by Author) (catalog.OptionValue, error) {
	text, err := p.externalText(declared, option)
	value := catalog.OptionValue{Text: text}
	switch {
	case err != nil:
		return value, err
	case old.GivenBy != access.Public && text == declared.Show(old.Text):
		return old, nil
	case declared.MayHide() && strings.Contains(text, driver.Hidden) && !strings.Contains(text, driver.Hidden+"*"): // a longer run is a banner, as in NATS's creds
		return value, errOption(option, "has %s in place of a password", driver.Hidden).
			WithHint("SHOW CREATE hides passwords. Write the password itself, or put it in a secret and write SECRET name.")
	case text != declared.Show(text):
		value.GivenBy = by.Role
	}
	return value, check(declared, text)
}

func check(declared driver.Option, value string) error {
	if err := declared.Check(value); err != nil {
		return sqlerr.From(err).WithHint("%s", declared.Doc)
	}
	return nil
}

// externalText evaluates an option's value, once and for all, as text.
func (p Parser) externalText(declared driver.Option, option sqlfront.Option) (string, error) {
	switch {
	case option.Value == nil && declared.Type == driver.Boolean:
		return "true", nil
	case option.Value == nil:
		return "", errNoValue(option)
	case option.IsName && declared.Type == driver.Password: // it may be the name of a secret, and has lost its case if not
		return "", errOption(option, "must be a string constant or SECRET name")
	case option.Value.GetAConst().GetSval() != nil:
		return option.Text, nil
	}
	env := p.environment()
	at := *env.Eval
	at.Style, env.Eval = codec.Style{}, &at // so that a time reads back the same whatever the session's DateStyle
	value, err := translate.Constant(option.Value, types.Text.Type(), env)
	switch {
	case err != nil && declared.MayHide():
		return "", errOption(option, "must be a string constant or SECRET name") // the cause might quote a password
	case err == nil && value.Null:
		return "", errOption(option, "cannot be null")
	}
	return value.Text, err
}

// Locate has an error point at the option that it is about, if the statement has that.
func Locate(err error, options []sqlfront.Option) error {
	if name, ok := errors.AsType[driver.OptionName](err); ok {
		if i := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == string(name) }); i >= 0 {
			return sqlerr.From(err).At(options[i].Location)
		}
	}
	return err
}
