package commitlog

import (
	"errors"
	"io/fs"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// CheckNoBackup fails if a backup is in progress, since no file is deleted until that has ended.
func (l *Log) CheckNoBackup() error {
	l.files.mu.Lock()
	defer l.files.mu.Unlock()
	if l.files.pins == 0 {
		return nil
	}
	return sqlerr.New(sqlerr.ObjectInUse, "a backup is in progress, and still needs the files that are to be removed").
		WithHint("Try again once it has ended.")
}

// Purge removes the copies that the log keeps of commits so far, outside the files of their streams: the journal, files that
// an earlier attempt failed to delete, and what recovery has dropped from streams that are gone or are chosen. Commits go on
// meanwhile.
func (l *Log) Purge(chosen func(stream uint64) bool) error {
	l.rewriting.Lock()
	defer l.rewriting.Unlock()
	if err := l.WithDiskReserve(l.purgeJournal); err != nil {
		return err
	}
	err := errors.Join(l.files.retryDeletions(), l.purgeQuarantine(func(id uint64) bool { return l.Stream(id) == nil || chosen(id) }))
	if err != nil {
		return vfs.Explain(err)
	}
	return l.syncDir()
}

// purgeJournal empties each of the journal's files while it is not the active one.
func (l *Log) purgeJournal() error {
	var emptied [len(l.journal.files)]bool
	for {
		if err := l.Checkpoint(); err != nil {
			return err
		}
		if done, err := l.emptyInactiveJournal(&emptied); done || err != nil {
			return err
		}
		if _, err := l.Begin().Commit(true); err != nil { // the journal changes files only for a commit
			return err
		}
	}
}

// emptyInactiveJournal empties the inactive file if a checkpoint covers it. Unless both have then been emptied, it has the
// journal change files as soon as it can.
func (l *Log) emptyInactiveJournal(emptied *[2]bool) (done bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	j := &l.journal
	if i := 1 - j.active; !emptied[i] && j.checkpointNeeded() <= l.checkpointed {
		file := &j.files[i]
		if err := errors.Join(file.Truncate(fileHeaderSize), file.Sync()); err != nil {
			l.fail(err)
			return false, l.failure
		}
		file.size, file.recordedSize, emptied[i] = fileHeaderSize, 0, true
	}
	j.switchDue = emptied[1-j.active] && !emptied[j.active]
	return emptied[0] && emptied[1], nil
}

// purgeQuarantine deletes the files dropped-… that have rows of some streams, with their bulk files.
func (l *Log) purgeQuarantine(chosen func(stream uint64) bool) error {
	f := l.files
	names, err := f.fs.List(f.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, quarantinePrefix) || strings.Count(name, "-") > 1 {
			continue
		}
		data, err := vfs.ReadFile(f.fs, f.join(name))
		if err != nil {
			return err
		}
		if !f.quarantines(data, chosen) {
			continue
		}
		bulk := lists.Filter(names, func(other string) bool { return strings.HasPrefix(other, name+"-") })
		for _, doomed := range append(bulk, name) { // the file itself goes last, since it leads to the others
			if err := f.fs.Remove(f.join(doomed)); err != nil {
				return err
			}
		}
	}
	return nil
}

// quarantines reports whether a file of dropped entries has one of a chosen stream, or may have.
func (f *files) quarantines(data []byte, chosen func(stream uint64) bool) bool {
	for rest := (fieldDecoder{data: data[min(fileHeaderSize, len(data)):]}); len(rest.data) > 0; {
		var e entry
		stream := uint64(rest.int())
		w := memoryWindow(f, rest.data)
		end, err := e.read(&w, 0)
		if err != nil || chosen(stream) {
			return true
		}
		rest.data = rest.data[end+e.inline():]
	}
	return false
}

// retryDeletions deletes the files that delete could not.
func (f *files) retryDeletions() (err error) {
	for name := range f.undeleted.Range {
		if failure := f.fs.Remove(f.join(name.(string))); failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = failure
		} else {
			f.undeleted.Delete(name)
		}
	}
	return err
}
