package exec

import (
	"context"
	"io"
	"maps"
	"slices"

	"aurora-sql/internal/commitlog"
	"aurora-sql/internal/vfs"
)

// Backup sends the files of a data directory that has every commit acknowledged so far. Nothing waits for it.
func (e *Engine) Backup(ctx context.Context, send commitlog.SendFile) error {
	if _, err := e.Newest(); err != nil {
		return err
	}
	e.SaveRejects()
	// With no trim between the two, the log has all that follows each checkpoint.
	if err := e.upkeep.saving.acquire(ctx); err != nil {
		return err
	}
	files, err := e.store.Open()
	log := e.log.Backup()
	e.upkeep.saving.Unlock()
	defer log.Close()
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return err
	}
	if err := log.SendStreams(send); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		size, err := files[name].Size()
		if err == nil {
			err = send(name, size, io.NewSectionReader(files[name], 0, size))
		}
		if err != nil {
			return vfs.Explain(err)
		}
	}
	return log.SendManifest(send)
}
