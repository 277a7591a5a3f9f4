package builtin

import (
	"net/netip"
	"time"

	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Env is all that a function may know besides its arguments. Each running query has one of its
// own, whose Now and Position the engine changes between trains.
type Env struct {
	// Zone is the session's time zone.
	Zone *datetime.Zone
	// Style is how the session has values written. A persistent query has that of the session that made it.
	Style codec.Style
	// Now is the start of the transaction or, in a continuous query, the time of the commit that is
	// being processed.
	Now int64
	// Position and Seed decide what random() gives, together with the call site and the row's
	// ordinal within the position. It therefore repeats on replay, however trains are cut.
	Position int64
	Seed     uint64
	// Session is nil in a persistent query. See NeedsSession.
	Session Session
	// Sequences is set wherever Session is, and for the defaults of a connector's rows.
	Sequences Sequences
	// Rows is for the Lock boxes. It is nil unless the query has one.
	Rows RowLocker
	// Format1 selects the rules of evaluation of storage format 1, for a query whose stored results depend on them.
	// Under those rules, zoned windows and buckets stretch over a repeated hour, a strict call with a constant NULL
	// still evaluates its other arguments, a window takes the _time of keep_time() even beside a computed timestamp,
	// and a user's aggregate may read the clock, which stays at the query's creation.
	Format1 bool
	// TracesRows has a join give each of its rows the origin of the row that was pushed.
	TracesRows bool
	// Tuning is for the boxes.
	Tuning tuning.Options
	// Supervisor may be nil.
	Supervisor Supervisor
	// Holds gives the limits that keep an Expire box from retracting rows after a restore. It may be nil.
	Holds func(box int) retention.Holds

	randomSites uint64 // how many calls of random() have been bound
}

// Supervisor can stop a costly expression. An error from it fails all the rows that are left.
type Supervisor interface {
	// Poll is called between rows that may each take long, and within the longest.
	Poll() error
	// Grow is told when the memory of results, which is kept from train to train, has grown by much.
	Grow(bytes int) error
}

// RowLocker locks the rows of the tables that a query reads.
type RowLocker interface {
	// Lock locks a row of the table that has a number in the query, or reports that the row is to be left out. If the row has
	// been updated since it was read, Lock gives the columns of its newest version.
	Lock(table int, columns []*train.Vector, row int) (newest []*train.Vector, locked bool, err error)
}

// Session is the client's connection, as functions see it.
type Session interface {
	Version() string
	User() string
	SessionUser() string
	Database() string
	Catalog() Catalog
	BackendPID() int32
	// Addresses gives the two ends of the connection. They are not valid unless it is over TCP.
	Addresses() (client, server netip.AddrPort)
	Locks() Locks
	RowIDs() RowIDs
	// QuotesAll is the setting quote_all_identifiers.
	QuotesAll() bool
	// ExportSnapshot names the snapshot that the transaction reads, for SET TRANSACTION SNAPSHOT.
	ExportSnapshot() (name string, err error)
	// Setting is the value of a run-time parameter, if there is one of that name.
	Setting(name string) (value string, ok bool)
	// SetConfig sets a run-time parameter, until the end of the transaction if local is true, and
	// returns its new value.
	SetConfig(name, value string, local bool) (string, error)
	// CancelBackend and TerminateBackend report whether there was such a session.
	CancelBackend(pid int32) (bool, error)
	TerminateBackend(pid int32) (bool, error)
	// Clock is the present time, as a timestamp.
	Clock() int64
	// Sleep returns early, with an error, if the statement is canceled.
	Sleep(d time.Duration) error
}
