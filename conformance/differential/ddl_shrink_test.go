package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"aurora-sql/conformance/differential/script"
	"aurora-sql/internal/base/lists"
)

// scriptShrinker looks for a smaller script whose fault has the same headline.
type scriptShrinker struct {
	best     *replay
	fault    error
	deadline time.Time
}

var relationNames = regexp.MustCompile(`\b[tv]\d+\b`)

// shrinkScript reports a fault with the least script that it finds in the time allowed.
func shrinkScript(failed *replay, fault error, allowed time.Duration) string {
	s := scriptShrinker{failed, fault, time.Now().Add(allowed)}
	s.dropAll(func(step script.Step) bool { return step.Kind == script.Read || step.Kind == script.Audit })
	for _, pattern := range []string{"^(INSERT|UPDATE|DELETE|MERGE|TRUNCATE)", "^(BEGIN|SAVEPOINT|ROLLBACK|RELEASE|COMMIT|SET|$)"} {
		matches := regexp.MustCompile(pattern).MatchString
		s.dropAll(func(step script.Step) bool { return matches(step.SQL) })
	}
	for _, name := range lists.Union(nil, relationNames.FindAllString(s.best.script(), -1)) {
		s.dropAll(func(step script.Step) bool { return slices.Contains(relationNames.FindAllString(step.SQL, -1), name) })
	}
	for s.fewerSteps() || s.shorterLists() {
		continue
	}
	return fmt.Sprintf("%v\n\n%s", s.fault, s.best.script())
}

func (s *scriptShrinker) try(steps []script.Step) bool {
	if time.Now().After(s.deadline) {
		return false
	}
	r := newReplay(s.best.t, s.best.postgres, s.best.settings, &tally{})
	fault := r.play(slices.Values(steps))
	if fault == nil || headline(fault) != headline(s.fault) {
		return false
	}
	s.best, s.fault = r, fault
	return true
}

// dropAll tries the script without some steps. The last one stays, since it shows the fault.
func (s *scriptShrinker) dropAll(unwanted func(script.Step) bool) {
	steps, last := s.best.steps, len(s.best.steps)-1
	if kept := slices.DeleteFunc(slices.Clone(steps[:last]), unwanted); len(kept) < last {
		s.try(append(kept, steps[last]))
	}
}

// fewerSteps drops ever shorter runs of steps.
func (s *scriptShrinker) fewerSteps() (shrunk bool) {
	for length := len(s.best.steps) / 2; length > 0; length /= 2 {
		for end := len(s.best.steps) - 1; end > 0; end = min(end-length, len(s.best.steps)-1) {
			shrunk = s.try(slices.Delete(slices.Clone(s.best.steps), max(end-length, 0), end)) || shrunk
		}
	}
	return shrunk
}

// shorterLists drops rows, columns, actions and whatever else follows a comma.
func (s *scriptShrinker) shorterLists() (shrunk bool) {
	for at := 0; at < len(s.best.steps); at++ {
		for from := len(s.best.steps[at].SQL) - 1; from > 0 && at < len(s.best.steps); from-- {
			if sql := s.best.steps[at].SQL; from < len(sql) && sql[from] == ',' && !isInRow(sql[:from]) {
				steps := slices.Clone(s.best.steps)
				steps[at].SQL = sql[:from] + sql[from+itemLength(sql[from:]):]
				shrunk = s.try(steps) || shrunk
			}
		}
	}
	return shrunk
}

// isInRow reports whether the beginning of a statement ends inside a row of VALUES, which cannot lose a value alone.
func isInRow(head string) bool {
	_, rows, _ := strings.Cut(head, "VALUES")
	return strings.Count(rows, "(") > strings.Count(rows, ")")
}

// itemLength measures a comma and the item of a list that follows it.
func itemLength(text string) int {
	depth := 0
	for i := 1; i < len(text); i++ {
		if depth == 0 && (text[i] == ',' || text[i] == ')' || strings.HasPrefix(text[i:], " ON CONFLICT") || strings.HasPrefix(text[i:], " FROM")) {
			return i
		}
		depth += strings.Count(text[i:i+1], "(") - strings.Count(text[i:i+1], ")")
	}
	return len(text)
}

func (r *replay) script() string { return forPsql(r.transcript) }
