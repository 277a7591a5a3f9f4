package vfs

import (
	"errors"
	"syscall"

	"aurora-sql/internal/base/sqlerr"
)

// Explain gives a SQLSTATE to a failure of the file system. It lets nil, and errors that have one, through.
func Explain(err error) error {
	if _, known := errors.AsType[*sqlerr.Error](err); known || err == nil {
		return err
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return sqlerr.New(sqlerr.DiskFull, "could not %w", err).WithHint("Check free disk space.")
	}
	return sqlerr.New(sqlerr.IOError, "could not %w", err)
}
