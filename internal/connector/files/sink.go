package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/value/datetime"
)

const intentRecord = "intent"

// sink writes one file after another.
type sink struct {
	driver.Outflow
	store  store
	format *fileFormat
	roll   time.Duration
	size   int64
}

func runSink(ctx context.Context, out driver.Outflow) error {
	options := out.Spec().Options
	f, err := chooseFormat(options)
	if err != nil {
		return err
	}
	return withStore(out.Spec(), func(st store) error {
		s := &sink{Outflow: out, store: st, format: f, roll: options.Duration("roll"), size: options.Bytes("roll_size")}
		err := s.recover(ctx)
		for err == nil {
			err = s.writeFile(ctx)
		}
		return err
	})
}

// recover publishes the draft that an earlier run was bound to, and discards any other.
func (s *sink) recover(ctx context.Context) error {
	finished, err := driver.Load[intent](s, intentRecord)
	if err == nil && finished != nil {
		err = s.publish(ctx, finished)
	}
	if err == nil {
		err = s.checkNotOvertaken(ctx)
	}
	if err == nil {
		err = s.store.discardDrafts(ctx, s.Spec().Identity)
	}
	if err == nil {
		s.Ready()
	}
	return err
}

// stem begins the name of a file whose first row comes after so many of a commit. It sorts after the names of earlier files.
func (s *sink) stem(position, rows int64) string {
	return fmt.Sprintf("%s-%016d-%012d", s.Spec().Identity, position, rows)
}

// checkNotOvertaken fails if the sink has a file beyond what this server has delivered. Its rows might be written again.
func (s *sink) checkNotOvertaken(ctx context.Context) error {
	mark := s.Delivered()
	next := s.stem(mark.Within, mark.Rows)
	if mark.EndsCommit() {
		next = s.stem(mark.Position+1, 0)
	}
	name, err := s.store.firstAfter(ctx, s.Spec().Identity+"-", next)
	if err == nil && name != "" {
		return writtenByAnother(name)
	}
	return err
}

func writtenByAnother(name string) error {
	return sqlerr.New(sqlerr.DuplicateFile, "file %q exists already, with rows that this server has not written", name).
		WithDetail("It was written before this server was restored from a backup, or by another copy of it.").
		WithHint("Move away that file and those after it.")
}

// writeFile waits for rows, and publishes a file that begins with them.
func (s *sink) writeFile(ctx context.Context) error {
	first, err := s.Next(ctx)
	if err != nil {
		return err
	}
	name := s.stem(first.Position, first.Start.Rows) + s.format.extensionFor(s.Spec().Options)
	if taken, err := s.store.exists(ctx, name); err != nil {
		return err
	} else if taken {
		return writtenByAnother(name)
	}
	out, err := s.store.create(ctx, name)
	if err != nil {
		return err
	}
	end, finished, err := s.fill(ctx, out, first)
	if err != nil {
		out.abandon()
		return err
	}
	// From here on the draft must stay, since a commit that fails may yet be on disk.
	if err := driver.DeliverWith(s.Outflow, end, intentRecord, finished); err != nil {
		return err
	}
	return s.publish(ctx, finished)
}

// fill writes chunks until it is time to roll, and finishes the draft.
func (s *sink) fill(ctx context.Context, out draft, chunk *driver.Chunk) (end driver.Mark, _ *intent, err error) {
	counted := &countingWriter{Writer: out, count: s.CountBytes}
	w, err := s.format.openWriter(s.Spec(), counted)
	if err != nil {
		return end, nil, err
	}
	// Rows that have waited long are published as soon as no more are at hand. A backlog still makes large files.
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	opened := s.Clock().Now()
	if due := datetime.ToTime(chunk.Time).Add(s.roll); due.After(opened) {
		defer s.Clock().AfterFunc(min(due.Sub(opened), s.roll), stop)()
	} else {
		stop()
	}
	for chunk != nil {
		if err := cmp.Or(ctx.Err(), w.write(ctx, chunk)); err != nil {
			return end, nil, err
		}
		size := max(counted.bytes, w.size())
		if err := s.Hold(size - counted.bytes + min(counted.bytes, partSize)); err != nil {
			return end, nil, err
		}
		end = chunk.End
		if end.EndsCommit() && (size >= s.size || s.Clock().Now().Sub(opened) >= s.roll) || size >= 2*s.size {
			break
		}
		if chunk, err = s.nextUntil(waiting); err != nil {
			return end, nil, err
		}
	}
	if err := cmp.Or(ctx.Err(), w.close()); err != nil {
		return end, nil, err
	}
	finished, err := out.finish()
	return end, finished, cmp.Or(err, s.Hold(0))
}

// nextUntil gives nil if no rows are at hand when a context ends. That is never within a commit.
func (s *sink) nextUntil(waiting context.Context) (*driver.Chunk, error) {
	if chunk, err := s.Poll(); chunk != nil || err != nil {
		return chunk, err
	}
	chunk, err := s.Next(waiting)
	if waiting.Err() != nil && errors.Is(err, waiting.Err()) {
		return nil, nil
	}
	return chunk, err
}

// publish carries out an intent that has been committed, and then forgets it.
func (s *sink) publish(ctx context.Context, finished *intent) error {
	err := s.store.publish(ctx, finished)
	if s.Warn(nil); errors.Is(err, errNoDraft) {
		var exists bool
		if exists, err = s.store.exists(ctx, finished.Name); err == nil && !exists {
			s.Warn(sqlerr.New(sqlerr.UndefinedFile, "file %q is taken to have been published and then removed", finished.Name).
				WithDetail("The sink was interrupted as it published the file. If something has removed its draft instead, its rows are lost."))
		}
	}
	if err != nil {
		return err
	}
	return s.Commit(s.Delivered(), driver.Records{intentRecord: nil})
}

type countingWriter struct {
	io.Writer
	count func(bytes int)
	bytes int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	w.count(len(data))
	w.bytes += int64(len(data))
	return w.Writer.Write(data)
}
