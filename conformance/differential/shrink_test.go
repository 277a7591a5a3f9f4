package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// shrinker looks for a smaller trial with the same symptom.
type shrinker struct {
	t        *testing.T
	oracle   *oracle
	symptom  string
	best     *run
	deadline time.Time
}

// shrink reports a fault with the least trial that it finds in the time allowed.
func shrink(t *testing.T, failed *watcher, allowed time.Duration) string {
	s := shrinker{t: t, oracle: failed.run.oracle, symptom: symptom(failed.fault), deadline: time.Now().Add(allowed)}
	alone := failed.run.trial
	alone.watches = []watch{failed.watch}
	if !s.try(alone) {
		return fmt.Sprintf("%v\nThis was not shrunk, or does not fail alone:\n%s", failed.fault, ours(failed.sql))
	}
	for s.fewerModes() || s.simplerQuery() || s.fewerWrites() {
		continue
	}
	w := s.best.watchers[0]
	return fmt.Sprintf("%v\n\n%s\n\n-- The reference: %s", w.fault, forPsql(s.best.script), reference(w.sql))
}

// forPsql joins messages into a script, in which psql keeps the statements of each together.
func forPsql(messages []string) string {
	return strings.ReplaceAll(strings.Join(messages, ";\n"), "; ", `\; `) + ";"
}

func (s *shrinker) try(candidate trial) bool {
	if time.Now().After(s.deadline) {
		return false
	}
	r := candidate.run(s.t, s.oracle)
	fault := r.watchers[0].fault
	if fault == nil || symptom(fault) != s.symptom {
		return false
	}
	s.best = r
	return true
}

func (s *shrinker) tryWatch(edit func(*watch)) bool {
	candidate := s.best.trial
	candidate.watches = slices.Clone(candidate.watches)
	edit(&candidate.watches[0])
	return s.try(candidate)
}

func (s *shrinker) fewerModes() (shrunk bool) {
	for _, dropped := range s.best.watches[0].modes[1:] { // the first is what others may be compared with
		shrunk = s.tryWatch(func(w *watch) { w.modes = filtered(w.modes, func(m mode) bool { return m != dropped }) }) || shrunk
	}
	if calm := s.best.trial; calm.crashAt > 0 {
		calm.crashAt = 0
		shrunk = s.try(calm) || shrunk
	}
	if s.best.watches[0].replaces {
		shrunk = s.tryWatch(func(w *watch) { w.replaces = false }) || shrunk
	}
	return shrunk
}

// simplerQuery empties each part of the query's choices, puts a part of it in its place, or zeroes a pick.
func (s *shrinker) simplerQuery() (shrunk bool) {
	tried := map[string]bool{}
	parts := func() []*choices { return s.best.watches[0].choices.all() }
	try := func(at int, edit func(*choices)) bool {
		w := s.best.watches[0]
		edited := w.choices.clone()
		edit(edited.all()[at])
		q := generate(s.best.schema, w.name, newDice(nil, *edited))
		if q.size() >= w.size() || tried[q.sql] {
			return false
		}
		tried[q.sql] = true
		found := s.tryWatch(func(w *watch) { w.query = q })
		shrunk = shrunk || found
		return found
	}
	for at := 0; at < len(parts()); at++ {
		part := parts()[at]
		replacements := append([]*choices{{label: part.label}}, filtered(part.all()[1:], func(c *choices) bool { return c.label == part.label })...)
		if slices.ContainsFunc(replacements, func(other *choices) bool { return try(at, func(c *choices) { *c = *other }) }) {
			continue
		}
		for i := 0; at < len(parts()) && i < len(parts()[at].picks); i++ {
			try(at, func(c *choices) { c.picks[i] = 0 })
		}
	}
	return shrunk
}

func (q query) size() int { return len(ours(q.sql)) + len(strings.Join(q.setup, "")) }

// fewerWrites empties commits, then drops single writes. The last commit stays, to close all windows.
func (s *shrinker) fewerWrites() (shrunk bool) {
	drop := func(at, from, to int) bool {
		candidate := s.best.trial
		candidate.commits = slices.Clone(candidate.commits)
		candidate.commits[at] = slices.Delete(slices.Clone(candidate.commits[at]), from, to)
		return from < to && s.try(candidate)
	}
	for at := len(s.best.commits) - 2; at >= 0; at-- {
		shrunk = drop(at, 0, len(s.best.commits[at])) || shrunk
		for i := len(s.best.commits[at]) - 1; i >= 0 && len(s.best.commits[at]) > 1; i-- {
			shrunk = drop(at, i, i+1) || shrunk
		}
	}
	return shrunk
}
