package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"aurora-sql/internal/base/clock"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

const (
	// A batch ends at this many bytes of strings. The record of a file counts as so many, which bounds the files of a batch.
	maxBatchBytes = 32 << 20
	recordWeight  = maxBatchBytes / 256
	// fileMemory is about what a source needs for each file that it knows of.
	fileMemory = 700
	// listingShare is how many times as long as a listing takes the source waits for the next, if that is longer than poll.
	listingShare = 20
	// maxHold is how long, beyond settle, a steady arrival of files may hold the watermark, though never in the middle of a listing's files.
	maxHold = 10 * time.Second
)

// source reads files in passes. Each pass lists them, and reads those that are new or have changed, in the order of their names.
type source struct {
	driver.Intake
	spec       *driver.Spec
	store      store
	format     *fileFormat
	selected   selection
	settle     time.Duration
	maxMessage int64

	files map[string]*tracked
	// The rows all have one order. The backlog has none, so it keeps the watermark where it is for as long as it is unread: any
	// file may begin earlier than the one before it ends.
	order, backlog driver.Partition
	heldSince      time.Time // zero while the backlog holds nothing
	warning        string

	batch         driver.Batch
	batchBytes    int
	rows          *format.Rows // that have been decoded, and are not yet in the batch
	decodeMessage decodeFunc   // made when it is first needed
}

func runSource(ctx context.Context, in driver.Intake) error {
	spec := in.Spec()
	s := &source{
		Intake: in, spec: spec, maxMessage: spec.Options.Bytes(driver.MaxMessageOption.Name), files: map[string]*tracked{},
		order: in.Partition("files"), backlog: in.Partition("backlog"), rows: format.NewRows(format.Types(spec.Columns)),
	}
	s.order.SetUnread(false)
	place, err := parseLocation(spec.Options)
	if err != nil {
		return err
	}
	if place.isLocal() {
		s.settle = spec.Options.Duration("settle")
	}
	if s.selected, err = place.selection(); err != nil {
		return err
	}
	if s.format, err = chooseFormat(spec.Options); err != nil {
		return err
	}
	if err := s.load(); err != nil {
		return err
	}
	return withStore(spec, func(st store) error {
		s.store, s.batch = st, in.Begin()
		for {
			pause, err := s.pass(ctx)
			if err == nil {
				err = clock.Sleep(ctx, s.Clock(), pause)
			}
			if err != nil {
				return err
			}
		}
	})
}

// pass reads what one listing finds, and says how long to wait before the next.
func (s *source) pass(ctx context.Context) (pause time.Duration, _ error) {
	began := s.Clock().Now()
	found, err := s.store.list(ctx, s.selected)
	if err != nil {
		return 0, err
	}
	// A jump of the clock must not pass for a slow listing. No store takes as long as a millisecond for each file.
	cost := min(s.Clock().Now().Sub(began), time.Duration(len(found.files))*time.Millisecond)
	if err := cmp.Or(s.track(ctx, found.files), s.hold(0)); err != nil {
		return 0, err
	}
	s.Ready()
	hadNew, isBlocked, err := s.readPending(ctx)
	if err != nil {
		return 0, err
	}
	s.warn(found.passedOver)

	// Files that are copied in together may come in two listings, so the watermark waits for one that has no new file.
	pause = s.spec.Options.Duration("poll")
	if s.heldSince.IsZero() {
		s.heldSince = s.Clock().Now()
	}
	if (isBlocked || hadNew) && began.Sub(s.heldSince) < maxHold+s.settle {
		pause = min(pause, time.Second)
	} else {
		s.heldSince = time.Time{}
		s.backlog.SetUnread(false)
	}
	return max(pause, listingShare*cost), s.commit()
}

// readPending reads the files that may have more. Later ones wait for one that is unfinished, until either has had time to
// settle, so that a last line without an ending keeps its place in the order.
func (s *source) readPending(ctx context.Context) (hadNew, isBlocked bool, _ error) {
	var names []string
	for name, t := range s.files {
		if t.isPending() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	waiting, began := 0, s.Clock().Now()
	for i, name := range names {
		s.SetLag(int64(waiting + len(names) - i))
		s.backlog.SetUnread(true)
		t := s.files[name]
		isRecent := began.Sub(t.pendingSince) < s.settle
		if hadNew = hadNew || t.Records == 0; !isBlocked || !isRecent {
			if err := s.visit(ctx, name, t); err != nil {
				return false, false, err
			}
		}
		if t.isPending() {
			waiting, isBlocked = waiting+1, isBlocked || isRecent
		}
	}
	s.SetLag(int64(waiting))
	return hadNew, isBlocked, nil
}

// warn shows one of the files that are there and are not read, if there is any.
func (s *source) warn(passedOver string) {
	problem := passedOver
	for name, t := range s.files {
		switch {
		case !t.missingSince.IsZero():
		case t.isReplaced():
			problem = max(problem, fmt.Sprintf("%q has been replaced since it was read", name))
		case t.State == damaged:
			problem = max(problem, fmt.Sprintf("%q is damaged", name))
		}
	}
	switch problem {
	case s.warning:
	case "":
		s.Warn(nil)
	default:
		s.Warn(sqlerr.New(sqlerr.Warning, "not all is read: %s", problem))
	}
	s.warning = problem
}

// hold tells the memory budget of the source's own needs, and of a format's.
func (s *source) hold(more int64) error { return s.Hold(int64(len(s.files))*fileMemory + more) }

func (s *source) isFull() bool { return s.batch.Full() || s.batchBytes >= maxBatchBytes }

func (s *source) commit() error {
	err := s.batch.Commit()
	s.batch, s.batchBytes = s.Begin(), 0
	return err
}
