// Package generator is the source that makes up its rows.
package generator

import (
	"math"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/value/datetime"
)

// Generator is one source under one set of options.
type Generator struct {
	host    *job.Host
	options catalog.Generator
	// since is when it was last started, resumed or given options. It makes no rows for the time before that.
	since  int64
	wakeAt int64 // when the next step is due; belongs to its schedule
}

// New makes a generator that begins now.
func New(host *job.Host, options catalog.Generator) *Generator {
	return &Generator{host: host, options: options, since: host.Now(), wakeAt: never}
}

// left is how many rows it has yet to make.
func (g *Generator) left(at job.Totals) int64 {
	if g.options.Rows == 0 {
		return math.MaxInt64 - at.Done
	}
	return max(g.options.Rows-at.Done, 0)
}

// IsFinished reports whether it has made all its rows.
func (g *Generator) IsFinished(at job.Totals) bool { return g.left(at) == 0 }

// Overdue is about how many rows it should have made by now, and has not.
func (g *Generator) Overdue(at job.Totals) int64 {
	if at.Time < g.since {
		at.Time, at.Fraction = g.since, 0
	}
	overdue := g.host.Now() - 2*intake.StepInterval - newGaps(g.options).after(at).Time
	if overdue <= 0 {
		return 0
	}
	return min(1+int64(float64(overdue)/float64(datetime.Second)*g.options.Rate), g.left(at))
}
