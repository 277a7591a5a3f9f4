//go:build !linux

package vfs

func (f osFile) Identity() (string, error) { return f.inode() }
