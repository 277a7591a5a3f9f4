package connector

import "aurora-sql/catalog"

// State says what a connector is doing.
type State string

// The states.
const (
	Running  State = "running"
	Paused   State = "paused"
	Failed   State = "failed" // and is tried again
	Finished State = "finished"
)

// Status describes a connector.
type Status struct {
	Relation  *catalog.Relation
	State     State
	Rows      int64 // written in its whole life
	Skipped   int64 // in its whole life, because they had errors
	Lag       int64 // in positions for a sink, and in its own unit for a source
	Bytes     int64 // received or sent since the server started
	Failures  int64 // since the server started
	LastError string
}

func (c *connector) status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	totals, meter := c.progress.Totals(), c.meter.Read()
	status := Status{
		Relation: c.relation, State: Running, Rows: totals.Rows, Skipped: totals.Skipped,
		Lag: meter.Lag, Bytes: meter.Bytes, Failures: meter.Failures, LastError: meter.LastError,
	}
	if bookmark := c.bookmark.Load(); bookmark != nil {
		status.Lag = bookmark.Lag()
	}
	switch {
	case c.relation.Connector.Paused:
		status.State = Paused
		return status
	case c.generator != nil && c.generator.IsFinished(totals):
		status.State = Finished
	case meter.Failing:
		status.State = Failed
	}
	if c.generator != nil {
		status.Lag = c.generator.Overdue(totals)
	}
	return status
}
