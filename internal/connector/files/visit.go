package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/compression"
)

var errReplaced = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the file has been replaced since it was read, and is not read again").
	WithHint("Give it a new name to have it read. If files are rotated, the URL must match their new names too.")

// isSettled is also true of a version that an earlier run has found to be damaged or a replacement, since it had settled then.
func (s *source) isSettled(t *tracked) bool {
	return s.Clock().Now().Sub(t.changedAt) >= s.settle || t.State == damaged && t.listed == t.version || t.listed == t.Replacement
}

// visit reads as much of a file as can be read now. If the file cannot be reached, what came before it is still committed.
func (s *source) visit(ctx context.Context, name string, t *tracked) error {
	if t.isWaiting && !s.isSettled(t) {
		return nil
	}
	opened, err := s.store.open(ctx, file{name, t.listed})
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the next listing will tell
	} else if err != nil {
		return cmp.Or(s.commit(), err)
	}
	defer opened.Close()
	if opened.version() != t.listed {
		t.noteChange(opened.version(), s.Clock().Now())
	}
	r := &reading{source: s, name: name, contents: opened, size: t.listed.Size, codec: compression.OfFile(name), isSettled: s.isSettled(t), progress: &t.progress}
	err = r.run(ctx)
	if t.isWaiting = errors.Is(err, errUnfinished); err != nil && !t.isWaiting && !errors.Is(err, r.failure) {
		return err
	}
	if !t.isWaiting {
		t.pendingSince = time.Time{}
	}
	if err := r.save(); err != nil {
		return err
	}
	if r.failure != nil || s.isFull() {
		return cmp.Or(s.commit(), r.failure)
	}
	return nil
}

// run brings the file's progress up to its present contents, or as far as errUnfinished.
func (r *reading) run(ctx context.Context) error {
	p, before := r.progress, *r.progress
	switch isSame, err := p.isStartOf(r.contents); {
	case err != nil:
		return err
	case p.Records > 0 && !isSame:
		return r.noteReplaced()
	}
	fingerprint, err := r.contents.fingerprint(r.size)
	if err != nil {
		return err
	}
	p.version, p.Identity, p.Fingerprint, p.Replacement = r.contents.version(), r.contents.identity(), fingerprint, version{}
	if p.State = finished; r.size == 0 || before.State == finished && before.Fingerprint == fingerprint && before.Size == r.size {
		return nil
	}
	p.State = unfinished
	return r.conclude(ctx, r.format.read(ctx, r), before)
}

// conclude notes how a format's reading has ended.
func (r *reading) conclude(ctx context.Context, err error, before progress) error {
	switch p := r.progress; {
	case r.refusal != nil, r.failure != nil:
		return cmp.Or(r.refusal, r.failure)
	case ctx.Err() != nil, format.IsUnavailable(err):
		return cmp.Or(ctx.Err(), err)
	case err == nil:
		if p.State = finished; p.ETag != "" {
			p.Last = lastLine{} // an object cannot grow, so its record can be smaller
		}
	case !r.isSettled:
		return errUnfinished
	default:
		if p.State = damaged; *p != before {
			r.reject(cmp.Or(r.stoppedAt, p.Records+1), nil, cannotRead(err))
		}
	}
	return nil
}

func cannotRead(cause error) error {
	problem := sqlerr.Error{Code: sqlerr.BadCopyFileFormat, Message: cause.Error()} // for an error of a decompressor
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok {
		problem = *known
	}
	problem.Message = "the rest of the file cannot be read: " + problem.Message
	return &problem
}

// noteReplaced deals with other contents under a name from which rows have been read. To read them might double those rows.
func (r *reading) noteReplaced() error {
	p := r.progress
	switch {
	case !r.isSettled: // it may be on its way to what it was, or to more
		return errUnfinished
	case p.State == unfinished:
		if err := driver.Gap(r, "file %q was replaced before it had been read to its end", r.name); err != nil {
			return err
		}
		p.State = damaged // so that the gap is passed only once
	}
	if p.Replacement != r.contents.version() {
		p.Replacement = r.contents.version()
		r.reject(driver.None, nil, errReplaced)
	}
	return nil
}
