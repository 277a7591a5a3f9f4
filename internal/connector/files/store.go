package files

import (
	"context"
	"errors"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// store is a place that has files. Their names are paths below it, with slashes.
type store interface {
	checkReadable(ctx context.Context) error
	// list finds all the files that are selected, or fails.
	list(ctx context.Context, selected selection) (*listing, error)
	// open fails with fs.ErrNotExist for a file that has gone since it was listed, unless that only shows when it is read.
	open(ctx context.Context, f file) (contents, error)

	checkWritable(ctx context.Context) error
	exists(ctx context.Context, name string) (bool, error)
	// firstAfter gives the least name that has a prefix and sorts after another, or "".
	firstAfter(ctx context.Context, prefix, after string) (string, error)
	// create begins a file, which is not seen until it is published.
	create(ctx context.Context, name string) (draft, error)
	// publish has a file appear, whole. If that has been done before, it may fail with errNoDraft.
	publish(ctx context.Context, finished *intent) error
	// discardDrafts removes those whose names have a prefix.
	discardDrafts(ctx context.Context, prefix string) error

	close()
}

var errNoDraft = errors.New("the draft is no longer there")

// file is what a listing says of one. If any of it changes, the contents may have.
type file struct {
	name string
	version
}

type version struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // in nanoseconds since 1970
	Inode    uint64 `json:"inode,omitempty"`
	ETag     string `json:"etag,omitempty"`
}

// contents is an open file.
type contents interface {
	io.ReaderAt
	io.Closer
	// version is that of what is read, which may be later than the listing's.
	version() version
	// identity is the same for a file that has been renamed, and differs for a copy. It is empty where files are not renamed.
	identity() string
	// fingerprint stands for the first so many bytes, so that a file which has grown can be told from another.
	fingerprint(size int64) (string, error)
}

// draft is a file that is being written.
type draft interface {
	io.Writer
	// finish makes all of it durable, and says what to publish.
	finish() (*intent, error)
	// abandon gives up a draft that has not been finished, as far as it quickly can.
	abandon()
}

// intent is a sink's record of a draft that it is bound to publish.
type intent struct {
	Name   string   `json:"name"`
	Upload string   `json:"upload,omitempty"` // the ID of a multipart upload
	Parts  []string `json:"parts,omitempty"`  // their ETags
}

const maxFiles = 1_000_000

type listing struct {
	files []file
	// passedOver is the name of something that was selected but is not read, with the reason, or is empty.
	passedOver string
}

func (l *listing) add(f file) error {
	if l.files = append(l.files, f); len(l.files) > maxFiles {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the source's place has more than %d files", maxFiles).WithHint("Remove files that have been read.")
	}
	return nil
}

// withStore opens a connector's store for the time of a call.
func withStore(spec *driver.Spec, use func(store) error) error {
	place, err := parseLocation(spec.Options)
	if err != nil {
		return err
	}
	var s store = &directory{path: place.path}
	if !place.isLocal() {
		if s, err = newBucket(place, spec.Options); err != nil {
			return err
		}
	}
	defer s.close()
	return use(s)
}
