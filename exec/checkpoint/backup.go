package checkpoint

import (
	"context"

	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
)

// Backup sends the files of state and the log, as they are at one instant. Required names the files that a
// restart would count on. The lock is held only while that is called and the files are chosen.
func (m *Manager) Backup(ctx context.Context, required func() []string, send commitlog.SendFile) error {
	// With no trim between the two, the log has all that follows each checkpoint.
	if err := m.Lock(ctx); err != nil {
		return err
	}
	files, err := m.store.Copy(required())
	if err != nil {
		m.Unlock()
		return err
	}
	defer files.Close()
	m.backups.Store(files, nil)
	defer m.backups.Delete(files)
	log := m.log.Backup()
	defer log.Close()
	m.Unlock()
	if err := files.Send(send); err != nil { // first, so that few of them change meanwhile
		return err
	}
	if err := log.SendStreams(send); err != nil {
		return err
	}
	return log.SendManifest(send)
}

// preserve lets the backups under way keep a file of state that is about to be replaced or removed.
func (m *Manager) preserve(name string) {
	for files := range m.backups.Range {
		files.(*state.Copy).Preserve(name)
	}
}
