package commitlog

// Format is the format of the directory. An older one stays until Txn.Upgrade raises it, so that the
// release which wrote the directory can still open it if the upgrade fails.
func (l *Log) Format() int { return l.files.format }

// Upgrade commits a transaction that migrates the metadata and the definitions to the current format. It must come
// before any other use of the log, and takes no position.
//
// One rename of the manifest stores both the changes and the new format, so a crash leaves both or neither.
func (t *Txn) Upgrade() error {
	defer t.Abort()
	l := t.log
	l.mu.Lock()
	err := l.validate(t)
	if err == nil {
		for _, c := range t.changes {
			l.apply(c)
		}
		l.files.format = Format
	}
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.WithDiskReserve(l.Checkpoint)
}
