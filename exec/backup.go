package exec

import (
	"context"

	"aurora-sql/internal/commitlog"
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
	log := e.log.Backup()
	e.upkeep.saving.Unlock()
	defer log.Close()
	if err != nil {
		return err
	}
	defer files.Close()
	if err := log.SendStreams(send); err != nil {
		return err
	}
	if err := files.Send(send); err != nil {
		return err
	}
	return log.SendManifest(send)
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
