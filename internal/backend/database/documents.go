package database

import (
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
)

// EditDocuments commits a change to what the editor stores. No role can be dropped meanwhile, so edit may make any role
// of its policy an owner or a grantee.
func (db *Database) EditDocuments(author access.Identity, edit func(*document.Change, *access.Policy) error) error {
	edited := db.Documents.Begin()
	defer edited.End()
	policy := db.Policy()
	if err := policy.CheckIdentity(author); err != nil {
		return err
	}
	if err := edit(edited, policy); err != nil || edited.Empty() {
		return err
	}
	txn := db.log.Begin()
	defer txn.Abort()
	if err := edited.Write(txn); err != nil {
		return err
	}
	if err := edited.CheckRoom(policy); err != nil {
		return err
	}
	if _, err := txn.Commit(true); err != nil {
		return err
	}
	edited.Publish()
	return nil
}
