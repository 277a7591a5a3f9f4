package option

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// SetExternal removes and sets options of a connector to another system, and checks them against their declarations.
func (p Parser) SetExternal(connector *catalog.Relation, set, reset []sqlfront.Option) error {
	values := map[string]catalog.OptionValue{}
	maps.Copy(values, connector.Connector.Options)
	seen := map[string]bool{}
	for i, option := range slices.Concat(set, reset) {
		declared, err := declaration(connector, option)
		switch {
		case err != nil:
		case seen[option.Name]:
			err = errOption(option, "specified more than once")
		case i < len(set):
			values[option.Name], err = p.externalValue(declared, option)
		case declared.Required:
			err = errOption(option, "is required, and so cannot be reset")
		default:
			delete(values, option.Name)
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

func (p Parser) externalValue(declared driver.Option, option sqlfront.Option) (catalog.OptionValue, error) {
	if option.Secret != nil {
		return catalog.OptionValue{}, sqlerr.New(sqlerr.UndefinedObject, `secret "%s" does not exist`, option.Secret.Relname).At(option.Secret.Location)
	}
	text, err := p.externalText(declared, option)
	if err != nil {
		return catalog.OptionValue{}, err
	}
	if err := declared.Check(text); err != nil {
		return catalog.OptionValue{}, sqlerr.From(err).WithHint("%s", declared.Doc)
	}
	return catalog.OptionValue{Text: text}, nil
}

// externalText evaluates an option's value, once and for all, as text.
func (p Parser) externalText(declared driver.Option, option sqlfront.Option) (string, error) {
	switch {
	case option.Value == nil && declared.Type == driver.Boolean:
		return "true", nil
	case option.Value == nil:
		return "", errNoValue(option)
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

// ListExternal writes the options of a connector to another system, in the order of their declarations, without passwords.
func ListExternal(connector *catalog.Relation) (list []string) {
	for _, declared := range kinds.EndOf(connector).Options {
		if value, given := connector.Connector.Options[declared.Name]; given {
			list = append(list, declared.Name+" = "+sqlfront.QuoteLiteral(declared.Show(value.Text)))
		}
	}
	return list
}
