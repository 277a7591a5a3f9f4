package deparse

import (
	"fmt"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/sqlfront"
)

var replicaIdentities = map[string]string{"f": "FULL", "n": "NOTHING"}

// hintStatements writes the ALTER that sets the hints which CREATE cannot, if there are any.
func hintStatements(relation *catalog.Relation, name string) []string {
	var actions []string
	for _, column := range relation.Columns {
		hints, set := column.Hints, "ALTER "+sqlfront.QuoteIdentifier(column.Name)+" SET "
		if hints.Statistics != nil {
			actions = append(actions, fmt.Sprint(set, "STATISTICS ", *hints.Statistics))
		}
		if hints.Storage != "" {
			actions = append(actions, set+"STORAGE "+strings.ToUpper(hints.Storage))
		}
		if len(hints.Options) > 0 {
			actions = append(actions, set+"("+strings.Join(option.ListHints(hints), ", ")+")")
		}
	}
	if identity := relation.Options.Hints.ReplicaIdentity; identity != "" {
		actions = append(actions, "REPLICA IDENTITY "+replicaIdentities[identity])
	}
	if len(actions) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("ALTER %s %s %s", relation.Keyword(), name, strings.Join(actions, ", "))}
}
