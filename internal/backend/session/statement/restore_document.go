package statement

import (
	"cmp"
	"context"
	"encoding/json"

	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// restoreDocument compiles RESTORE DOCUMENT, by which a dump gives the editor a document. It commits at once, as the editor's saves do.
func (c *Compiler) restoreDocument(statement *sqlfront.RestoreDocument) *portal.Command {
	const verb = "RESTORE DOCUMENT"
	s := &c.session
	return portal.Action(verb, func(context.Context) error {
		if err := cmp.Or(s.checkAlone(verb), s.Transactions.Current().CheckWritable(verb)); err != nil {
			return err
		}
		return s.Database.EditDocuments(s.Settings.Current().Identity, func(change *document.Change, policy *access.Policy) error {
			if !policy.IsSuperuser(s.Env.Role()) {
				return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser to restore a document")
			}
			var portable document.Portable
			if err := json.Unmarshal([]byte(statement.JSON), &portable); err != nil {
				return sqlerr.New(sqlerr.InvalidParameterValue, "invalid document: %s", err)
			}
			return change.Import(&portable, s.Database.Catalog(), policy)
		})
	})
}
