package commitlog

import (
	"os"
	"path/filepath"
)

// IsDataDirectory reports whether a directory of the machine's holds a log, of this server or of another.
func IsDataDirectory(dir string) bool {
	for _, name := range []string{manifestName, journalName(0)} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}
