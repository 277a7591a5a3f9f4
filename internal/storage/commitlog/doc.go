// Package commitlog is the one ordered, durable log. Every change to a stream or to the catalog is
// a commit in it, with a position and a time, and readers see a commit only once it is on disk.
//
// A [Txn] encodes rows as they come, into columnar blocks with a checksum for each column. What a
// commit has for one stream is an entry: a header, then the blocks. Committing appends the entry to
// the stream's newest segment, without a sync, and copies it to the journal, which is the
// write-ahead log. The journal uses group commit: whichever committer finds it idle writes and
// syncs all the waiting commits as one frame, and makes them visible. A transaction with much to
// write to a stream puts the blocks in a bulk file instead, which it syncs before it commits, and
// the entry only names that file.
//
// A checkpoint syncs the segments and then replaces the manifest, which lists them. It does not block
// writers, and frees one of the journal's two files for reuse. Recovery loads the manifest, redoes the
// journal's later commits and any further ones that the segments have whole, and makes a checkpoint,
// so its work does not depend on how much is stored.
//
// A derived stream has the same segments, but is filled by a [Writer] and bypasses the journal.
// A crash rolls it back to the last checkpoint, from where its query computes the rest again.
//
// A commit can erase rows, by their numbers, which readers then leave out. [Stream.Rewrite] removes them from the
// files, and [Log.Purge] empties the journal.
//
// The files are made of these parts, which docs/storage.md gives field by field:
//
//	MANIFEST          file header, CRC, JSON
//	journal-0, -1     file header, frames of commits
//	ID-OFFSET.seg     file header, entries, each followed by its blocks unless they are in bulk
//	ID-OFFSET-N.seg   the same, once it has been rewritten
//	ID-NUMBER.bulk    file header, blocks
//
// A [Log] and its streams are safe for concurrent use. A Txn, a Writer and a [Reader] are not.
package commitlog
