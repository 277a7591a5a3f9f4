package differential

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/editor/drawing/drawingtest"
)

const queriesPerTrial = 50

// mode is a way to read a query's result.
type mode string

const (
	earlyCursor    mode = "a cursor opened before the rows"
	midwayCursor   mode = "a cursor opened midway"
	resumedCursor  mode = "a cursor resumed at a position"
	replayedCursor mode = "a cursor since the beginning"
	earlyView      mode = "a view created before the rows"
	laterView      mode = "a view created later"
	derivedStream  mode = "a derived stream"
	history        mode = "history"
)

var allModes = []mode{earlyCursor, history, earlyView, laterView, derivedStream, midwayCursor, resumedCursor, replayedCursor}

// trial is a course of commits, and the queries that watch it.
type trial struct {
	*schema
	commits []commit
	watches []watch
	crashAt int // the commit before which the server crashes and restarts, or 0
	setup
}

// setup is how a trial is run. It changes no result.
type setup struct {
	tuning tuning.Options
	// drawn counts boxes, if each query is to be sent as the SQL of those that it opens as.
	drawn *drawingtest.Tally
}

// watch is a query, and how and when it is read.
type watch struct {
	name string
	query
	modes    []mode
	changes  bool         // its cursors have EMIT CHANGES
	progress bool         // and WITH PROGRESS
	replaces bool         // midway, its early view and its derived stream are replaced by the same query
	midway   int          // the commit after which its later cursor and view begin
	checks   map[int]bool // the commits after which it is read, besides the last
}

func randomTrial(seed uint64) trial {
	random := rand.New(rand.NewPCG(seed, 0))
	d := newDice(random, choices{})
	tr := trial{schema: randomSchema(d)}
	tr.commits = randomCommits(d, tr.schema)
	if d.percent(15) {
		tr.crashAt = d.between(2, len(tr.commits)-1)
	}
	for len(tr.watches) < queriesPerTrial {
		w := watch{name: fmt.Sprint("q", len(tr.watches)), changes: d.percent(50), progress: d.percent(20), replaces: d.percent(15), checks: map[int]bool{}}
		w.midway = d.between(1, len(tr.commits)-1)
		if w.query = generate(tr.schema, w.name, newDice(random, choices{})); w.cost > maxCost || w.size() > maxSize {
			continue
		}
		w.modes = filtered(allModes, func(m mode) bool {
			return m == earlyCursor || m == history || m == earlyView && tr.crashAt > 0 || d.percent(30)
		})
		for at := range tr.commits {
			w.checks[at] = d.percent(25)
		}
		tr.watches = append(tr.watches, w)
	}
	return tr
}

// run is one execution of a trial.
type run struct {
	trial
	subject  *subject
	oracle   *oracle // or nil
	script   []string
	watchers []*watcher
}

func (tr trial) run(t *testing.T, o *oracle) *run {
	r := &run{trial: tr, subject: startSubject(t, &vfs.Memory{}, startOfTrial, tr.tuning), oracle: o}
	defer func() { r.subject.stop(t) }()
	if o != nil {
		check(t, o.load(tr.schema, tr.commits))
	}
	for _, w := range tr.watches {
		r.watchers = append(r.watchers, newWatcher(r, w))
	}
	for _, definition := range tr.definitions() {
		r.write(definition)
	}
	for at, c := range tr.commits {
		if at > 0 && at == tr.crashAt {
			r.crash(t)
		}
		if pace := tr.pace(); pace > 0 {
			r.subject.clock.Advance(pace)
			r.script = append(r.script, fmt.Sprint("-- ", pace, " pass"))
		}
		if len(c) > 0 {
			r.write(c.sql(tr.timescale))
		}
		r.each(func(w *watcher) error { return w.after(at) })
	}
	return r
}

// crash restarts the server with what it had synced. The cursors are lost.
func (r *run) crash(t *testing.T) {
	disk := r.subject.disk.Crash(nil)
	r.subject.stop(t)
	r.subject, r.script = startSubject(t, disk, r.subject.clock.Now(), r.tuning), append(r.script, "-- The server crashes and restarts")
	for _, w := range r.watchers {
		w.modes = filtered(w.modes, func(m mode) bool { return m != earlyCursor && m != midwayCursor && m != resumedCursor })
	}
}

func (r *run) send(sql string) (result, error) {
	r.script = append(r.script, sql)
	return r.subject.run(sql)
}

// write sends a statement that all queries depend on. If it fails, the first of them is blamed.
func (r *run) write(sql string) {
	if _, err := r.send(sql); err != nil {
		r.each(func(*watcher) error { r.subject.close(); return fmt.Errorf("a write fails: %w", err) })
	}
}

// each takes a step with all the queries that have not failed, for as long as the server answers.
func (r *run) each(step func(*watcher) error) {
	for _, w := range r.watchers {
		if w.fault == nil && !r.subject.IsClosed() {
			w.fault = step(w)
		}
	}
}
