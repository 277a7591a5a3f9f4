package exec

import (
	"context"

	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
)

// Backup sends the files of a data directory that has every commit acknowledged so far. Nothing waits for it.
// It fails with XX001 if any of them is damaged or missing.
func (e *Engine) Backup(ctx context.Context, send commitlog.SendFile) error {
	if _, err := e.Newest(); err != nil {
		return err
	}
	e.SaveRejects()
	// With no trim between the two, the log has all that follows each checkpoint.
	if err := e.upkeep.saving.acquire(ctx); err != nil {
		return err
	}
	files, err := e.store.Copy(e.savedFiles())
	if err != nil {
		e.upkeep.saving.Unlock()
		return err
	}
	defer files.Close()
	e.upkeep.backups.Store(files, nil)
	defer e.upkeep.backups.Delete(files)
	log := e.log.Backup()
	defer log.Close()
	e.upkeep.saving.Unlock()
	if err := files.Send(send); err != nil { // first, so that few of them change meanwhile
		return err
	}
	if err := log.SendStreams(send); err != nil {
		return err
	}
	return log.SendManifest(send)
}

// preserve lets the backups under way keep a file of state that is about to be replaced or removed.
func (e *Engine) preserve(name string) {
	for files := range e.upkeep.backups.Range {
		files.(*state.Copy).Preserve(name)
	}
}

// savedFiles names the files of state that a restart would count on.
func (e *Engine) savedFiles() (names []string) {
	for _, s := range e.allStreams() {
		if q := s.producer(); q != nil && q.covered.Load() > 0 {
			names = append(names, queryFile(s.relation().ID))
		}
		if x := s.index.Load(); x != nil && x.covered.Load() > 0 {
			names = append(names, rowsFile(s.relation().ID))
		}
	}
	return names
}
