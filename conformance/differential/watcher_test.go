package differential

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// watcher reads one query in its modes as a trial runs.
type watcher struct {
	watch
	run     *run
	last    int    // the last commit
	sent    string // the query as the server gets it
	answers map[question]result
	fetched map[mode]result // all that each cursor has sent
	// beforeMidway is what the early cursor held when the midway one opened.
	beforeMidway []row
	compared     int // how many rows
	fault        error
}

func newWatcher(r *run, w watch) *watcher {
	w.changes = w.changes || !w.final || w.asksPast
	w.modes = filtered(w.modes, func(m mode) bool {
		switch m {
		case derivedStream:
			return w.final
		case history:
			return !w.layered && (r.oracle != nil || !w.byTime && !w.looksUp)
		case midwayCursor:
			return !w.looksUp && (w.final || w.revised)
		case resumedCursor:
			return !w.looksUp && w.changes && (w.final || w.revised)
		case replayedCursor:
			return w.stream && !w.looksUp
		case laterView:
			return !w.looksUp || r.oracle != nil
		default:
			return true
		}
	})
	return &watcher{watch: w, run: r, sent: ours(w.sql), last: len(r.commits) - 1, answers: map[question]result{}, fetched: map[mode]result{}}
}

var objectNames = map[mode]string{
	earlyCursor: "cursor", midwayCursor: "midway", resumedCursor: "resumed", replayedCursor: "replayed",
	earlyView: "view", laterView: "later", derivedStream: "stream",
}

func (w *watcher) object(m mode) string { return w.name + "_" + objectNames[m] }

// in takes a step in each of some modes that the query is read in.
func (w *watcher) in(step func(mode) error, modes ...mode) error {
	for _, m := range modes {
		if slices.Contains(w.modes, m) {
			if err := step(m); err != nil {
				return fmt.Errorf("%s: %w", m, err)
			}
		}
	}
	return nil
}

func (w *watcher) after(commit int) error {
	var starting []mode
	switch commit {
	case 0:
		for _, statement := range w.setup {
			if _, err := w.run.send(statement); err != nil {
				return err
			}
		}
		if err := w.redraw(); err != nil {
			return err
		}
		starting = []mode{earlyCursor, earlyView, derivedStream}
	case w.midway:
		starting = []mode{midwayCursor, laterView}
		if w.replaces && !w.looksUp {
			if err := w.in(w.replace, earlyView, derivedStream); err != nil {
				return err
			}
		}
	}
	if commit == w.last {
		starting = append(starting, replayedCursor)
	}
	if err := w.in(w.start, starting...); err != nil {
		return err
	}
	if !w.checks[commit] && commit != w.last {
		return nil
	}
	modes := []mode{earlyCursor, earlyView, derivedStream}
	if commit >= w.midway {
		modes = append(modes, midwayCursor, laterView)
	}
	if commit == w.last {
		modes = append(modes, history, replayedCursor)
	}
	if err := w.in(func(m mode) error { return w.check(m, commit) }, modes...); err != nil || commit != w.last {
		return err
	}
	return errors.Join(w.in(w.resume, resumedCursor), w.in(w.seek, earlyView))
}

func (w *watcher) start(m mode) (err error) {
	switch m {
	case earlyView, laterView, derivedStream:
		err = w.create("CREATE", m)
	case replayedCursor:
		err = w.declare(m, " SINCE BEGINNING")
	case midwayCursor:
		before, err := w.read(earlyCursor)
		if w.beforeMidway = before.rows; err != nil {
			return err
		}
		fallthrough
	default:
		err = w.declare(m, "")
	}
	return err
}

func (w *watcher) create(verb string, m mode) error {
	object := " MATERIALIZED VIEW "
	if m == derivedStream {
		object = " STREAM "
	}
	_, err := w.run.send(verb + object + w.object(m) + " AS " + w.sent)
	return err
}

func (w *watcher) replace(m mode) error { return w.create("CREATE OR REPLACE", m) }

func (w *watcher) declare(m mode, since string) error {
	sql := "DECLARE " + w.object(m) + " CURSOR WITH HOLD FOR " + w.sent + since
	if w.changes {
		sql += " EMIT CHANGES"
	}
	if w.changes && w.progress {
		sql += " WITH PROGRESS"
	}
	_, err := w.run.send(sql)
	return err
}

func (w *watcher) fetch(m mode) (result, error) {
	more, err := w.run.send("FETCH ALL FROM " + w.object(m) + " WITH (timeout = '0 seconds')")
	w.fetched[m] = result{more.types, append(w.fetched[m].rows, more.rows...)}
	return w.fetched[m], err
}

// read gives the present result.
func (w *watcher) read(m mode) (result, error) {
	switch m {
	case earlyView, laterView:
		return w.run.send("SELECT * FROM " + w.object(m))
	case derivedStream:
		return w.run.send("SELECT * FROM history." + w.object(m))
	case history:
		return w.run.send("SET aurora.streams = 'history'; " + w.sent + "; RESET aurora.streams")
	default:
		if _, err := w.fetch(m); err != nil {
			return result{}, err
		}
		return w.held(m)
	}
}

func (w *watcher) held(cursor mode) (result, error) {
	if w.changes {
		return fold(w.fetched[cursor])
	}
	return w.fetched[cursor], nil
}

func (w *watcher) check(m mode, commit int) error {
	got, err := w.read(m)
	if err != nil {
		return err
	}
	asked := question{asOf: commit, live: m != history || !w.byTime}
	switch {
	case w.looksUp && m == history:
		asked.began = commit
	case w.looksUp && m == laterView:
		asked.began = w.midway
	}
	var want result
	switch {
	case w.run.oracle != nil && (!w.waits || !asked.live || commit == w.last):
		if want, err = w.answer(asked); errors.Is(err, errUnanswerable) {
			return nil
		}
	case asked.began == 0 && m != earlyCursor && slices.Contains(w.modes, earlyCursor):
		want, err = w.held(earlyCursor)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if m == midwayCursor && w.final {
		want = want.without(w.beforeMidway)
	}
	w.compared += len(want.rows)
	inOrder := w.ordered && (m == history && w.run.oracle != nil || m == earlyCursor && w.final)
	return compare(got, want, inOrder)
}

func (w *watcher) answer(asked question) (result, error) {
	if known, ok := w.answers[asked]; ok {
		return known, nil
	}
	answer, err := w.run.oracle.answer(w.name, w.query, asked)
	if err == nil {
		w.answers[asked] = answer
	}
	return answer, err
}

// resume expects a cursor that starts at a position to repeat the early cursor's changes from there.
func (w *watcher) resume(m mode) error {
	all := withoutProgress(w.fetched[earlyCursor])
	changes := changesOf(all)
	if len(changes) == 0 || changes[0].position == 0 { // a query of constants has no positions, and SINCE is an error
		return nil
	}
	from := max(changes[len(changes)/2].position, changes[0].position+1)
	if err := w.declare(m, " SINCE POSITION "+strconv.Itoa(from)); err != nil {
		return err
	}
	got, err := w.fetch(m)
	if err != nil {
		return err
	}
	earlier := len(filtered(changes, func(c change) bool { return c.position < from }))
	return compare(withoutProgress(got), result{all.types, all.rows[earlier:]}, false)
}

// seek expects a read of a view by its first column, which is most likely its key, to find what a scan does.
func (w *watcher) seek(m mode) error {
	all, err := w.read(m)
	if err != nil || len(all.rows) == 0 {
		return err
	}
	value, _, _ := strings.Cut(all.rows[len(all.rows)/2], separator)
	if value == "NULL" {
		return nil
	}
	rows, equal := "SELECT * FROM "+w.object(m), w.columns[0].sql+" = '"+value+"'"
	got, errGot := w.run.send(rows + " WHERE " + equal)
	want, errWant := w.run.send(rows + " WHERE (" + equal + ")::int > 0")
	return cmp.Or(errGot, errWant, compare(got, want, false))
}

// symptom is the first line of a fault, which stays the same as its trial shrinks.
func symptom(fault error) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, headline(fault))
}

func headline(fault error) string {
	line, _, _ := strings.Cut(fault.Error(), "\n")
	return line
}
