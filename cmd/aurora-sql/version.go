package main

import "runtime/debug"

// releaseVersion is set by the linker when packaging/build is given a VERSION.
var releaseVersion string

// version is what the go command has found in git: the commit's tag, or else a pseudo-version with the
// commit's time and hash. It is "(devel)" if the go command has not looked, as with go run.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
