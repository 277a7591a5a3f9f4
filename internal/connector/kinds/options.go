package kinds

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// OptionsOf gives the options of a connector to another system, with the values of its secrets.
func OptionsOf(connector *catalog.Relation, among *catalog.Snapshot) (driver.Options, error) {
	end := EndOf(connector)
	if end == nil {
		return driver.Options{}, sqlerr.Unsupported("a %s of kind %s", connector.Kind, connector.Connector.Driver).
			WithDetail("Another build of the server has created it.")
	}
	options := driver.Options{Declared: end.Options, Given: map[string]string{}}
	for name, value := range connector.Connector.Options {
		options.Given[name] = value.Text
		if secret := among.ByID(value.Secret); secret != nil {
			options.Given[name], options.Secrets = secret.SecretValue, append(options.Secrets, secret.SecretValue)
		}
	}
	return options, nil
}
