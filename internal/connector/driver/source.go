package driver

import (
	"context"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// Source declares how a kind of system is read.
type Source struct {
	End
	// Mirrors says that the source has no INTO. It creates the tables that Probe finds, and is their only writer.
	Mirrors bool
	// RenameMirror, which is set with Mirrors, gives the text that an option is to have once a mirror has been renamed.
	RenameMirror func(option, text, from, to string) string
	// ListMirrors, which is too, gives the option that asks for just some mirrors, under their present names.
	ListMirrors func(mirrors []*catalog.Relation) (option, text string)
	// Run reads until the context ends or something fails, and returns promptly in either case. It is then called again,
	// after a pause, and carries on from what has been saved. A gap in the input is an error, which it finds again each time.
	Run func(context.Context, Intake) error
}

// Intake takes what a source reads. Its own methods, and those of what they return, belong to the goroutine of Run.
type Intake interface {
	Runtime
	// Begin starts a batch. Only one is open at a time. One that is left open at the next Begin, or when Run returns, is discarded.
	Begin() Batch
	// Partition finds a part of the input that has its own order, or adds it as one with unread rows. A source names
	// them all before its first commit. Only a commit moves the watermark, so a quiet source commits an empty batch now and then.
	Partition(name string) Partition
	// SetLag says how far the source is behind, in its own unit. Any goroutine may call it.
	SetLag(lag int64)
}

// Partition holds back the watermark of the source's stream, while it has unread rows or has recently had rows.
type Partition interface {
	// SetUnread says whether it may have rows beyond those added so far. It is false only if the partition is known to have
	// been read to its end.
	SetUnread(unread bool)
	// Remove forgets a partition that no longer exists.
	Remove()
}

// Batch is one commit of a source. It copies what it is given. Its methods may wait for slow queries. After an error
// it can only be discarded.
type Batch interface {
	// Add decodes a message, and adds its rows to the source's relation. One that cannot be read is rejected, which is no error.
	Add(*Message) error
	// AddRows is Add for rows of Spec.Columns that the driver has decoded itself. They share the metadata of a message, whose
	// Offset is that of the first row, and counts up.
	AddRows(rows *format.Rows, from *Message) error
	// Reject lists a message in aurora.rejects, if the batch commits.
	Reject(message *Message, cause error)
	// Apply makes changes, in order, to one of Spec.Mirrors. The rows have all of its columns. If one finds no row to update or
	// delete, or inserts a key that is there, this or a later call gives Diverged.
	Apply(table *catalog.Relation, changes *format.Rows) error
	// SetStale makes reads of one of Spec.Mirrors, and of the views over it, fail with a cause, or with nil succeed.
	// A mirror that is new, or has new columns, cannot be read until then.
	SetStale(table *catalog.Relation, cause *sqlerr.Error) error
	// Save stores a record in the same commit. A nil value deletes it.
	Save(name string, value []byte)
	// Full reports whether the batch has as much as one commit should.
	Full() bool
	// Commit ends the batch, and returns once all of it is on disk. An empty one costs nothing.
	Commit() error
}

// Diverged is the error for a change that does not suit the rows of a mirror.
type Diverged struct{ Table *catalog.Relation }

func (d Diverged) Error() string {
	return `a change does not suit the rows of table "` + d.Table.Name + `"`
}

// Message is what a source has received. The fields other than Value are for AS SELECT, and for saying where a rejected
// message came from.
type Message struct {
	Value []byte // nil for a tombstone
	Key   []byte // nil for none
	// Topic is a topic, a subject or the name of a file.
	Topic string
	// Partition and Offset are None where the system has no such thing.
	Partition int32
	Offset    int64
	Timestamp time.Time // zero for none
	Headers   []Header
	// Order is the partition whose watermark the message moves. The messages that have none share one, which is never unread.
	Order Partition
	// Lasts promises that the bytes of Key and Value stay as they are until the batch has ended, which spares it a copy.
	Lasts bool
}

// None is the Partition or the Offset of a message that has none.
const None = -1

// Header is one header of a message.
type Header struct {
	Name  string
	Value []byte
}
