package connector

import (
	"maps"
	"math"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// driver is one kind of connector. An instance lasts until the connector's options change.
type driver interface {
	// open returns a reader that continues from the run's progress.
	open(r *run) (reader, error)
	// describe fills in the parts of a status that depend on the kind. Any goroutine may call it.
	describe(status *Status, at progress)
	// setStalled says whether the connector is paused or failing.
	setStalled(stalled bool)
	release()
}

// reader produces a connector's rows. After an error it is closed, and the driver opens another.
type reader interface {
	// fill writes a step's rows and moves its progress. It says when the next step is due.
	fill(s *step) (next int64, err error)
	// committed is called once the step has committed.
	committed(at progress)
	close()
}

// never is the due time of the next step for a reader that has ended, or that wakes its run itself.
const never = math.MaxInt64

func newDriver(host *Host, relation *catalog.Relation, among *catalog.Snapshot, at progress) driver {
	if relation.Connector.Driver == catalog.GeneratorDriver {
		return &generator{host: host, options: relation.Connector.Generator, since: host.now()}
	}
	return newStreamSink(host, relation, among, at)
}

// State says what a connector is doing.
type State string

// The states.
const (
	Running  State = "running"
	Paused   State = "paused"
	Failed   State = "failed" // and is tried again each second
	Finished State = "finished"
)

// Status describes a connector.
type Status struct {
	Relation  *catalog.Relation
	State     State
	Rows      int64 // written in its whole life
	Skipped   int64 // in its whole life, because they had errors
	Lag       int64 // in rows for a generator, and in positions for a sink
	LastError string
}

// connector is the state of a source or a sink that survives from one run to the next.
type connector struct {
	host  *Host
	run   *run
	saved records // as committed; belongs to the run
	// unreadable is why its stored progress could not be read. It then takes no step, since one could repeat rows.
	unreadable error
	wakeAt     int64 // when the next step is due; belongs to the run

	mu        sync.Mutex
	relation  *catalog.Relation
	driver    driver
	progress  progress // as committed
	failing   bool
	lastError string
}

func (c *connector) start(relation *catalog.Relation, among *catalog.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.relation == nil {
		c.progress, c.unreadable = c.saved.progress()
	}
	if c.relation == nil || !c.relation.Connector.Equal(relation.Connector) {
		old := c.driver
		if c.driver, c.wakeAt = newDriver(c.host, relation, among, c.progress), never; old != nil {
			old.release()
		}
	}
	c.relation = relation
	c.driver.setStalled(c.failing || relation.Connector.Paused)
	if c.run = newRun(c, relation, among); !relation.Connector.Paused {
		c.run.begin()
	}
}

// advance takes note of a step that has succeeded.
func (c *connector) advance(s *step) {
	maps.Copy(c.saved, s.records)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress, c.failing = s.progress, false
	if c.driver.setStalled(false); s.rowError != nil {
		c.lastError = sqlerr.From(s.rowError).Message
	}
}

func (c *connector) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.failing {
		c.host.Logger.Warn("a connector has failed, and will be tried again", "connector", c.relation.Name, "error", err)
	}
	c.failing, c.lastError = true, sqlerr.From(err).Message
	c.driver.setStalled(true)
}

func (c *connector) status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status := Status{Relation: c.relation, State: Running, Rows: c.progress.Rows, Skipped: c.progress.Skipped, LastError: c.lastError}
	if c.relation.Connector.Paused {
		status.State = Paused
	} else if c.failing {
		status.State = Failed
	}
	c.driver.describe(&status, c.progress)
	return status
}
