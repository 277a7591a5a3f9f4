// Package driver is the contract between the server and each kind of connector.
//
// A driver knows one outside system, and is written as a plain loop: connect, carry on from the stored progress, and move
// data until the context ends or something fails. The server does the rest. It calls the loop again after a failure or
// a restart, decodes and shapes messages, lists rejects, keeps watermarks, nets changes and reports status.
//
// A source is exact because it saves its offsets in the same commit as its rows, and acknowledges nothing upstream until
// that commit has returned. A sink is exact if it stores its Mark in the target's own transaction.
//
// Every goroutine that a driver starts runs under package guard. No error or log line may quote a password.
package driver

import (
	"cmp"
	"context"
	"log/slog"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
)

// Kind is one kind of outside system.
type Kind struct {
	Name   catalog.Driver
	Source *Source // nil if it cannot be read
	Sink   *Sink   // nil if it cannot be written
	// Instead, if not empty, is the hint for a user who asks for the end that is nil.
	Instead string
}

// End is what sources and sinks declare alike.
type End struct {
	Options []Option
	// Validate checks what the options' declarations cannot, without reaching outside. It may be nil.
	Validate func(*Spec) error
	// Probe connects, for CREATE and ALTER, and fails with the cause if the connector could not work. It changes nothing
	// outside, since the statement may yet be rolled back.
	Probe func(context.Context, *Spec) (Findings, error)
	// IsLocal reports whether the options name the server's own files, and not another system. It may be nil.
	IsLocal func(Options) bool
	// Clean removes what a connector that has been dropped left outside, such as a replication slot. It is called until it
	// succeeds, even across restarts, with a Spec that has only Name, Identity and Options. It may be nil.
	Clean func(context.Context, *Spec) error
}

// Findings is what a probe has learned.
type Findings struct {
	Notices []*sqlerr.Error
	// Tables has the tables that a source which mirrors is to have. Each is one of Spec.Mirrors, or else lacks its ID, and is
	// to be copied afresh.
	Tables []*catalog.Relation
}

// Spec is the definition of one connector, as its driver sees it.
type Spec struct {
	Name string
	// Identity tells this connector from any other, on any server, and from an earlier one of the same name. It is 16
	// hexadecimal digits, for use in the names of slots, sessions and transactions.
	Identity string
	Options  Options
	Zone     *datetime.Zone

	// Relation is what a source writes to, or a sink reads. It is nil for a source that mirrors.
	Relation *catalog.Relation
	// Mirrors has the tables of a source that mirrors. Their columns have the names that the other system knows.
	Mirrors []*catalog.Relation

	// Columns are those that a source decodes, or that a sink writes. A sink's end with _diff and _position if it needs them.
	Columns []format.Column
	// Key indexes Columns. It is a sink's option key, or the primary key of a source's table.
	Key []int
	// Whole says that a source has AS SELECT. It then decodes each message into the one column value.
	Whole bool
	// ColumnNames has the name of the relation's column for each name in Columns, if the option field_names is set.
	ColumnNames map[string]string
}

// ColumnOf gives the place in the relation's columns of the one that has a field.
func (s *Spec) ColumnOf(field string) int {
	return s.Relation.ColumnIndex(cmp.Or(s.ColumnNames[field], field))
}

// Runtime is what the server gives any driver while it runs. Any goroutine may use it.
type Runtime interface {
	Spec() *Spec
	Clock() clock.Clock
	Logger() *slog.Logger
	// Saved gives the committed records whose names have a prefix, by their whole names.
	Saved(prefix string) map[string][]byte
	// Timeline changes when the server is restored from a backup, or copied. The original may have gone on from records that
	// were saved under another.
	Timeline() int64

	// Ready says that the connector has taken its place upstream, so that it will miss nothing from now on. The statement
	// that started it waits for this. Ready also ends an outage.
	Ready()
	// Outage reports a failure that the driver is itself retrying. The connector is shown as failed until Ready.
	Outage(cause error)
	// Warn reports a lasting problem in spite of which the connector runs, or with nil that it is over.
	Warn(problem error)
	// CountBytes adds to the bytes that have been received or sent. Batch.Add counts those of its messages.
	CountBytes(bytes int)
	// Hold tells the memory budget how much the driver's buffers take at present, and fails if that is too much.
	Hold(bytes int64) error
}

// Records are a connector's own notes of its progress, by name. In a change to them, a nil value deletes the record.
type Records map[string][]byte
