package commitlog

import (
	"aurora-sql/internal/base/sqlerr"
)

var (
	errClosed     = sqlerr.New(sqlerr.AdminShutdown, "the server is shutting down")
	errEnded      = sqlerr.New(sqlerr.InternalError, "the transaction has already ended")
	errOutOfOrder = sqlerr.New(sqlerr.InternalError, "a derived stream was written out of order")
	errRewritten  = sqlerr.New(sqlerr.InternalError, "a segment has been rewritten under its reader")
	errNotInput   = sqlerr.New(sqlerr.WrongObjectType, "a derived stream takes its watermark from its query")
	errTrimmed    = sqlerr.New(sqlerr.SnapshotTooOld, "the rows that the query needs are no longer retained").
			WithHint("Start from a later position, or raise the stream's retention.")
)

func (s *Stream) errDropped() error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" has been dropped`, s.def.Load().Name)
}

func (s *Stream) errRemoved() error {
	return sqlerr.New(sqlerr.SnapshotTooOld, `rows that the query needs have been erased from stream "%s"`, s.def.Load().Name).
		WithHint("Run the query again.")
}

func (s *Stream) errChanged() error {
	return sqlerr.New(sqlerr.SerializationFailure, `stream "%s" has changed while it was being rewritten`, s.def.Load().Name).
		WithHint("Run the statement again.")
}

func damaged(path string, offset int64) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is damaged at offset %d", path, offset).
		WithHint("Restore the data directory from a backup.")
}

func missing(path string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is missing", path).
		WithHint("Restore the data directory from a backup.")
}
