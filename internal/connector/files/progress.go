package files

import (
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"aurora-sql/internal/connector/driver"
)

const progressPrefix = "file/"

// progress is a source's record of one file.
type progress struct {
	version            // that was last opened
	Identity    string `json:"identity,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	State       state  `json:"state,omitempty"`
	// Records counts those that have been dealt with, good or bad.
	Records int64    `json:"records,omitempty"`
	Last    lastLine `json:"last,omitzero"`
	// Replacement is the version of other contents that have since had the name, and are not read.
	Replacement version `json:"replacement,omitzero"`
}

func (p *progress) isReplaced() bool { return p.Replacement != version{} }

// state says how the reading of a version ended. The values are stored.
type state string

const (
	unfinished state = ""
	finished   state = "finished"
	damaged    state = "damaged" // the rest could not be read, and has been rejected
)

// tracked is a file that a source knows of.
type tracked struct {
	progress
	listed version
	// The times at which the file was first listed with rows that may be unread, at which its present version was, and at
	// which it was first missing. The first and the last are zero if it is not so now.
	pendingSince, changedAt, missingSince time.Time
	// isWaiting says that the listed version has been read as far as it can be until it has settled.
	isWaiting bool
}

func (t *tracked) isPending() bool { return !t.pendingSince.IsZero() && t.missingSince.IsZero() }

// recordName is text, whatever bytes a file's name has.
func recordName(file string) string { return progressPrefix + url.PathEscape(file) }

func (s *source) load() error {
	for record, stored := range s.Saved(progressPrefix) {
		t := &tracked{}
		name, err := url.PathUnescape(strings.TrimPrefix(record, progressPrefix))
		if err == nil {
			err = json.Unmarshal(stored, &t.progress)
		}
		if err != nil {
			return driver.Unreadable(record, err)
		}
		// A damaged file is tried again, since the options may have changed.
		if t.State == finished && !t.isReplaced() {
			t.listed = t.version
		}
		s.files[name] = t
	}
	return nil
}

// save stores a file's record with the batch, or with nil deletes it.
func (s *source) save(name string, p *progress) {
	var record []byte
	if p != nil {
		record, _ = json.Marshal(p) // it has only numbers and strings
	}
	s.batch.Save(recordName(name), record)
	s.batchBytes += recordWeight
}
