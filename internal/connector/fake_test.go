package connector_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
)

// The kind fake reaches a system in the test's own memory, so these tests are of the server's side of the contract alone.

var (
	systems    sync.Map // by name
	nameOption = driver.Option{Name: "system", Type: driver.Text, Required: true}
	errDown    = errors.New("the system is down")
)

func init() {
	probe := func(context.Context, *driver.Spec) (driver.Findings, error) { return driver.Findings{}, nil }
	clean := func(_ context.Context, spec *driver.Spec) error {
		return systemOf(spec).use(func(s *system) { s.cleaned++ })
	}
	kinds.All = append(kinds.All, &driver.Kind{
		Name: "fake",
		Source: &driver.Source{
			End: driver.End{Options: append([]driver.Option{nameOption, driver.IdleAfterOption}, message.SourceOptions...), Probe: probe, Clean: clean},
			Run: func(ctx context.Context, in driver.Intake) error { return systemOf(in.Spec()).read(ctx, in) },
		},
		Sink: &driver.Sink{
			End: driver.End{Options: append([]driver.Option{nameOption}, message.SinkOptions...), Probe: probe}, DeletesByKey: true,
			Run: func(ctx context.Context, out driver.Outflow) error { return systemOf(out.Spec()).write(ctx, out) },
		},
	})
}

type system struct {
	with string // the option that names it

	mu            sync.Mutex
	down          bool
	runs, cleaned int
	partitions    map[string][]driver.Message
	// withheld has the partitions whose messages are not handed over, though they are known to be there.
	withheld map[string]bool

	written []string // the changes that a sink has sent
	mark    *driver.Mark
	// failAfter says, for each of the next runs of a sink, after how many rows it fails.
	failAfter []int
}

func newSystem(t *testing.T, name string) *system {
	name = t.Name() + name
	s := &system{with: fmt.Sprintf("system = '%s'", name), partitions: map[string][]driver.Message{}, withheld: map[string]bool{}}
	systems.Store(name, s)
	return s
}

func systemOf(spec *driver.Spec) *system {
	s, _ := systems.Load(spec.Options.Text(nameOption.Name))
	return s.(*system)
}

func (s *system) change(do func(*system)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do(s)
}

func (s *system) use(do func(*system)) (err error) {
	s.change(func(s *system) {
		if err = errDown; !s.down {
			err = nil
			do(s)
		}
	})
	return err
}

func (s *system) observe(what func(*system) any) func() string {
	return func() (text string) {
		s.change(func(s *system) { text = fmt.Sprint(what(s)) })
		return text
	}
}

func (s *system) publish(partition string, values ...string) {
	for _, value := range values {
		s.send(partition, driver.Message{Value: []byte(value)})
	}
}

func (s *system) send(partition string, m driver.Message) {
	s.change(func(s *system) {
		m.Topic, m.Partition, m.Offset = partition, driver.None, int64(len(s.partitions[partition]))
		s.partitions[partition] = append(s.partitions[partition], m)
	})
}

func (s *system) read(ctx context.Context, in driver.Intake) error {
	if err := s.use(func(s *system) { s.runs++ }); err != nil {
		return err
	}
	poll := time.NewTicker(time.Millisecond)
	defer poll.Stop()
	for ready := false; ctx.Err() == nil; <-poll.C {
		var partitions map[string][]driver.Message
		var withheld map[string]bool
		if err := s.use(func(s *system) { partitions, withheld = maps.Clone(s.partitions), maps.Clone(s.withheld) }); err != nil {
			return err
		}
		batch := in.Begin()
		for _, name := range slices.Sorted(maps.Keys(partitions)) {
			order := in.Partition(name)
			offset, _ := strconv.Atoi(string(in.Saved(name)[name]))
			unread := partitions[name][offset:]
			if order.SetUnread(withheld[name]); withheld[name] || len(unread) == 0 {
				continue
			}
			for _, m := range unread {
				m.Order = order
				if err := batch.Add(&m); err != nil {
					return err
				}
			}
			batch.Save(name, []byte(strconv.Itoa(len(partitions[name]))))
		}
		if err := batch.Commit(); err != nil {
			return err
		}
		if !ready {
			in.Ready()
			ready = true
		}
	}
	return ctx.Err()
}

var opSigns = map[format.Op]string{format.Insert: "+", format.Delete: "-", format.UpdateBefore: "<", format.UpdateAfter: ">"}

// write stores its mark with each row, and tells the server only at the end of a commit.
func (s *system) write(ctx context.Context, out driver.Outflow) error {
	var mark *driver.Mark
	budget := -1
	err := s.use(func(s *system) {
		if s.runs, mark = s.runs+1, s.mark; len(s.failAfter) > 0 {
			budget, s.failAfter = s.failAfter[0], s.failAfter[1:]
		}
	})
	if err == nil && mark != nil {
		err = out.Seek(*mark)
	}
	if err != nil {
		return err
	}
	for out.Ready(); ; {
		chunk, err := out.Next(ctx)
		if err != nil {
			return err
		}
		for row := range chunk.Len {
			if budget--; budget == -1 {
				return errDown
			}
			values := make([]string, len(chunk.Columns))
			for i, column := range chunk.Columns {
				values[i] = codec.Format(column.Value(row), out.Spec().Zone)
			}
			change := opSigns[chunk.Op(row)] + strings.Join(values, "|")
			if err := s.use(func(s *system) { s.written, s.mark = append(s.written, change), new(chunk.After(row)) }); err != nil {
				return err
			}
		}
		if chunk.End.EndsCommit() {
			if err := out.Commit(chunk.End, nil); err != nil {
				return err
			}
		}
	}
}

// awaitWritten waits until a sink has sent just some changes, which are separated by spaces.
func (s *system) awaitWritten(server *testbed.Server, want string) {
	server.Eventually(want, s.observe(func(s *system) any { return strings.Join(s.written, " ") }))
}
