//go:build !linux

package vfs

// OpenDirect implements FS.
func (o OS) OpenDirect(path string) (File, error) { return o.Open(path) }

func preferHugePages([]byte) {}
