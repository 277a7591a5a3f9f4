package api

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"sync"
	"time"

	"aurora-sql/web"
)

// page serves the editor's files.
type page struct {
	index  []byte
	assets map[string]func() (*asset, error) // by path; none is read until it is asked for
}

type asset struct {
	plain, compressed []byte
	tag               string
}

func newPage(files fs.FS) (*page, error) {
	index, err := fs.ReadFile(files, "index.html")
	if err != nil {
		return nil, err
	}
	p := &page{index, map[string]func() (*asset, error){}}
	return p, fs.WalkDir(files, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p.assets["/"+name] = sync.OnceValues(func() (*asset, error) {
				plain, err := fs.ReadFile(files, name)
				return &asset{plain, compress(plain), fmt.Sprintf(`W/"%x"`, sha256.Sum256(plain))}, err
			})
		}
		return err
	})
}

func (p *page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch load := p.assets[r.URL.Path]; {
	case r.URL.Path != "/" && load == nil:
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	case load == nil:
		p.serveIndex(w)
	default:
		file, err := load()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		file.serve(w, r)
	}
}

// serveIndex gives the page a nonce, which lets its text editor add a style element and nothing else.
func (p *page) serveIndex(w http.ResponseWriter) {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", basePolicy+" 'nonce-"+nonce+"'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(bytes.ReplaceAll(p.index, []byte(web.NoncePlaceholder), []byte(nonce))) // a client that has left needs no answer
}

func (a *asset) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.URL.Path)))
	w.Header().Set("Cache-Control", "no-cache") // the names stay the same from one release to the next
	w.Header().Set("ETag", a.tag)
	content := a.plain
	if chooseGzip(w, r) {
		content = a.compressed
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
