package commitlog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// acceptLossName is the file by which an operator lets a server start without commits that may have been acknowledged.
const acceptLossName = "accept-loss.signal"

// quarantinePrefix begins the names of the files that keep what recovery has dropped.
const quarantinePrefix = "dropped-"

// salvage redoes the commits that the journal lacks, for as long as the segment tails have them whole, and quarantines
// the remaining entries. If the journal has been truncated, those may have been acknowledged, so salvage fails instead
// unless the operator accepts the loss.
func (l *Log) salvage(t *tails, cut *truncation, names []string) error {
	first := l.last.Position + 1
	for l.Format() == Format { // entries of older formats do not record their peers
		c := t.take(l.last.Position + 1)
		if c == nil {
			break
		}
		if err := l.redoCommit(c); err != nil {
			return err
		}
	}
	if cut != nil && len(t.commits) > 0 && !slices.Contains(names, acceptLossName) {
		return sqlerr.New(sqlerr.DataCorrupted, "file %q has been cut from %d bytes to %d, and commit %d cannot be recovered without the rest",
			cut.path, cut.was, cut.is, l.last.Position+1).
			WithHint("Restore the file, or the data directory from a backup. To start without that commit and all later ones, create the empty file %q.",
				l.files.join(acceptLossName))
	}
	if l.last.Position >= first {
		l.logger.Warn("recovered commits that the segments have and the journal lacks", "from", first, "to", l.last.Position)
	}
	if cut != nil {
		l.logger.Error("the journal has been cut short, so later commits may have been lost", "file", cut.path, "bytes", cut.is, "expected", cut.was,
			"position", l.last.Position)
	}
	return l.quarantine(t, names)
}

// quarantine logs the entries that recovery drops, and saves them in files that only Purge deletes.
func (l *Log) quarantine(t *tails, names []string) error {
	if len(t.commits) == 0 {
		return nil
	}
	type loss struct{ from, to, rows int64 }
	name, data := fmt.Sprintf("%s%x", quarantinePrefix, l.journal.salt), fileHeader(l.Format())
	losses, bulk := map[uint64]loss{}, []fileID{}
	for _, position := range slices.Sorted(maps.Keys(t.commits)) {
		for _, e := range t.commits[position] {
			id, sum := e.file.stream, losses[e.file.stream]
			losses[id] = loss{cmp.Or(sum.from, position), position, sum.rows + e.entry.rows}
			if data = append(appendInts(data, int64(id)), e.data...); e.entry.bulk != 0 {
				bulk = append(bulk, fileID{stream: id, number: e.entry.bulk, bulk: true})
			}
		}
	}
	kept := l.files.join(name)
	if err := vfs.Explain(l.writeQuarantine(name, data, bulk, names)); isFull(err) { // a full disk must not stop a restart, which is one way to make room
		kept = "nowhere, since the disk is full"
	} else if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(losses)) {
		stream := fmt.Sprint(id)
		if s := l.Stream(id); s != nil {
			stream = cmp.Or(s.def.Load().Name, stream)
		}
		l.logger.Warn("recovery drops rows of commits that are not whole, or that follow one", "stream", stream,
			"rows", losses[id].rows, "from", losses[id].from, "to", losses[id].to, "kept_in", kept)
	}
	return nil
}

// writeQuarantine writes a file of dropped entries, and renames their bulk files to begin with its name.
func (l *Log) writeQuarantine(name string, entries []byte, bulk []fileID, names []string) error {
	f := l.files
	if err := vfs.WriteFile(f.fs, f.join(name), entries); err != nil {
		return err
	}
	for _, id := range bulk {
		if slices.Contains(names, id.name()) {
			f.mu.Lock()
			f.evictHandle(id) // its number will be used again
			f.mu.Unlock()
			if err := f.fs.Rename(f.path(id), f.join(fmt.Sprintf("%s-%d-%d", name, id.stream, id.number))); err != nil {
				return err
			}
		}
	}
	return f.fs.SyncDir(f.dir)
}
