package stored

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
)

// ConnectorOptions gives the options of a connector to another system.
func ConnectorOptions(relation *catalog.Relation, _ *catalog.Snapshot) (driver.Options, error) {
	options := driver.Options{Declared: kinds.EndOf(relation).Options, Given: map[string]string{}}
	for name, value := range relation.Connector.Options {
		options.Given[name] = value.Text
	}
	return options, nil
}
