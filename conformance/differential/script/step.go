package script

import "fmt"

// Kind says how a step is run.
type Kind int

// The kinds of steps. Those from CatchUp on have no SQL.
const (
	Define  Kind = iota // may change the catalog, as a rollback does too
	Write               // may change rows or the session, but not the catalog
	Read                // is shaped to use an index
	Upkeep              // is sent only to our server, and changes only how it stores things
	OldRead             // is answered by PostgreSQL now, and by us at the next CatchUp, under a snapshot that is taken now
	CatchUp             // runs the old reads
	Audit               // compares the catalogs, and the rows of all relations
	Restart             // stops our server, and starts it again
	Crash               // does so with only what it had synced
)

// Step is a line of a script.
type Step struct {
	Kind Kind
	SQL  string
	// Ordered says that the order of the rows counts.
	Ordered bool
	// AnyRow says that several rows may fail in different ways, and any of them may be met first.
	AnyRow bool
	// AnyError says that the statement has several parts, of which any that is wrong may be found out first.
	AnyError bool
	// Transient says that a key may be repeated only midway, which PostgreSQL refuses or not by the order of the rows.
	Transient bool
	// Orphans says that it may update a row that breaks a NOT VALID foreign key. PostgreSQL refuses that if the
	// transaction has written the row before, even if the key stays as it is.
	Orphans bool
	// Refresh says that PostgreSQL has to bring its materialized views up to date first.
	Refresh bool
}

func define(format string, args ...any) Step {
	return Step{Kind: Define, SQL: fmt.Sprintf(format, args...)}
}

func write(format string, args ...any) Step {
	return Step{Kind: Write, SQL: fmt.Sprintf(format, args...)}
}

func (s Step) overRows() Step {
	s.AnyRow = true
	return s
}
