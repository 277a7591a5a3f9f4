// Package parquet reads and writes Parquet files.
//
// The library parquet-go writes them, and decodes their metadata and their values. Its own reader allocates whatever a
// file asks for, so this package walks the pages itself, and checks each size before it is used.
package parquet

import (
	"errors"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// Magic begins and ends every file.
const Magic = "PAR1"

// The limits on a file that is read.
const (
	maxFooter     = 64 << 20
	maxPageHeader = 16 << 20
	maxPages      = 1 << 30 // the memory for a page and the dictionary of each column that is read
	maxDepth      = 64      // of a schema, and of the metadata
	maxListed     = 1 << 17 // columns, row groups, or anything else that the metadata lists
	maxRowValues  = 1 << 24 // in one row of one column
)

func damaged(problem string, args ...any) error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "the Parquet file is damaged: "+problem, args...)
}

func tooLarge(what string) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "the Parquet file has %s", what)
}

// readAt fills a buffer from within the file, so a failure is not the fault of its contents.
func readAt(file io.ReaderAt, buffer []byte, offset int64) error {
	n, err := file.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		err = sqlerr.New(sqlerr.IOError, "the file has shrunk while it was read")
	}
	return format.Unavailable(err)
}

// recoverDamage is deferred around calls of the library, which may panic on what a file holds.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}
