package deparse

import (
	"fmt"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/sqlfront"
)

var replicaIdentities = map[string]string{"f": "FULL", "n": "NOTHING"}

// hintStatement writes the ALTER that sets the hints which CREATE cannot, after a semicolon. It gives "" if there are none.
func hintStatement(relation *catalog.Relation) string {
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
		return ""
	}
	return fmt.Sprintf(";\nALTER %s %s %s", relation.Keyword(), Name(relation), strings.Join(actions, ", "))
}
