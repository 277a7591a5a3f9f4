// Package web holds the editor: its source, in TypeScript, and the bundle that `npm run build` makes of it.
// The bundle is committed, so that building the server needs no Node.
package web

import (
	"embed"
	"io/fs"
)

// NoncePlaceholder stands in index.html where the server puts each response's nonce for styles.
const NoncePlaceholder = "__CSP_NONCE__"

//go:embed dist
var dist embed.FS

// Bundle returns the built page: index.html, and what it loads from assets/. Names carry no hash of the contents.
func Bundle() fs.FS {
	bundle, err := fs.Sub(dist, "dist")
	if err != nil {
		panic(err) // the name is a valid constant
	}
	return bundle
}
