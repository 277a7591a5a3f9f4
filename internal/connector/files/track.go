package files

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"aurora-sql/internal/connector/driver"
)

// forgetAfter is how long the record of a file outlasts it. A file that is away only briefly is then not read twice.
// No record is forgotten while there are no files at all, which is how a mount looks that is away. None is added then, either.
const forgetAfter = time.Minute

// track compares a listing with what the source knows.
func (s *source) track(ctx context.Context, files []file) error {
	listed, now := make(map[string]version, len(files)), s.Clock().Now()
	for _, f := range files {
		listed[f.name] = f.version
	}
	if err := s.followRenames(ctx, files, listed); err != nil {
		return err
	}
	for name, t := range s.files {
		if _, isListed := listed[name]; !isListed {
			if err := s.noteMissing(name, t, now, len(files) == 0); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		t := s.files[f.name]
		if t == nil || !t.missingSince.IsZero() && !t.isBackAs(f.version) { // another file has taken the name of one that had gone
			t = &tracked{}
			s.files[f.name] = t
		}
		if t.missingSince = (time.Time{}); t.listed != f.version {
			t.noteChange(f.version, now)
		}
	}
	return nil
}

// isBackAs reports whether a file that was missing is as it was. Some file systems number their inodes anew when they are mounted.
func (t *tracked) isBackAs(v version) bool {
	return slices.ContainsFunc([]version{t.listed, t.version, t.Replacement}, func(known version) bool {
		known.Inode = v.Inode
		return known == v
	})
}

func (t *tracked) noteChange(to version, now time.Time) {
	if t.listed, t.changedAt, t.isWaiting = to, now, false; t.pendingSince.IsZero() {
		t.pendingSince = now
	}
}

func (s *source) noteMissing(name string, t *tracked, now time.Time, areAllMissing bool) error {
	isPartlyRead := t.State == unfinished && t.Records > 0
	switch {
	case isPartlyRead:
		if err := driver.Gap(s, "file %q was removed before it had been read to its end", name); err != nil {
			return err
		}
	case t.Records == 0:
	case t.missingSince.IsZero():
		t.missingSince = now
		return nil
	case areAllMissing || now.Sub(t.missingSince) < forgetAfter:
		return nil
	}
	delete(s.files, name)
	s.save(name, nil)
	return nil
}

// followRenames moves the records of files that now have other names, so that they are not read twice.
func (s *source) followRenames(ctx context.Context, files []file, listed map[string]version) error {
	left := map[uint64]string{} // the names that files have left, by inode
	for name, t := range s.files {
		if t.Records > 0 && t.Identity != "" && listed[name].Inode != t.Inode {
			left[t.Inode] = name
		}
	}
	moved := map[string]*tracked{}
	for _, f := range files {
		old, isCandidate := left[f.Inode]
		if !isCandidate {
			continue
		}
		switch isSame, err := s.isRenamed(ctx, f, &s.files[old].progress); {
		case err != nil:
			return err
		case isSame:
			moved[f.name] = s.files[old]
			delete(left, f.Inode)
			delete(s.files, old)
			s.save(old, nil)
		}
	}
	for name, t := range moved {
		t.missingSince = time.Time{}
		s.save(name, &t.progress)
	}
	maps.Copy(s.files, moved)
	return nil
}

// isRenamed tells a file that has moved from a new one that has been given the inode of a file which was removed.
func (s *source) isRenamed(ctx context.Context, f file, p *progress) (bool, error) {
	if t := s.files[f.name]; t != nil && t.Inode == f.Inode {
		return false, nil // it has been read under this name
	}
	opened, err := s.store.open(ctx, f)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer opened.Close()
	if opened.identity() != p.Identity {
		return false, nil
	}
	return p.isStartOf(opened)
}

// isStartOf reports whether a file still begins with all that it had when its progress was noted.
func (p *progress) isStartOf(c contents) (bool, error) {
	if c.version().Size < p.Size {
		return false, nil
	}
	fingerprint, err := c.fingerprint(p.Size)
	return fingerprint == p.Fingerprint, err
}
