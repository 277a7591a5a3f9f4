package connector

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/value/datetime"
)

// A dropped connector may leave something outside, such as a replication slot that fills its server's disk. The commit
// that drops it therefore stores what is needed to remove that, until the removal has succeeded.

const (
	leftoversPrefix = "leftovers/"
	// cleanTime bounds one attempt, and cleanPause the wait for the next.
	cleanTime, cleanPause = 10 * time.Second, time.Minute
	// giveUpAfter is when the other system is presumed to be gone.
	giveUpAfter = 7 * datetime.Day
)

// leftovers is what is stored of a dropped connector.
type leftovers struct {
	Name     string            `json:"name"`
	Kind     catalog.Kind      `json:"kind"`
	Driver   catalog.Driver    `json:"driver"`
	Identity string            `json:"identity"`
	Options  map[string]string `json:"options"`
	Secrets  []string          `json:"secrets,omitempty"` // the values that came from secrets
	Dropped  int64             `json:"dropped"`
}

func leftoversKey(id uint64) string { return leftoversPrefix + strconv.FormatUint(id, 10) }

func noteLeftovers(store catalog.Store, host *job.Host, relation *catalog.Relation, among *catalog.Snapshot) error {
	if end := kinds.EndOf(relation); end == nil || end.Clean == nil || isInherited(host, relation) {
		return nil
	}
	options, err := kinds.OptionsOf(relation, among)
	if err != nil {
		return err
	}
	c := relation.Connector
	record, err := json.Marshal(leftovers{relation.Name, relation.Kind, c.Driver, c.Identity, options.Given, options.Secrets, host.Now()})
	store.Put(leftoversKey(relation.ID), record)
	return err
}

// cleanup is the removal of one connector's leftovers.
type cleanup struct {
	run   *run
	once  sync.Once
	tried chan struct{} // closed after the first attempt
	err   error         // of that attempt
}

// startCleanups begins the removals that are not under way, each after the last run of its connector.
func (s *Set) startCleanups(gone map[uint64]*connector) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, record := range s.host.Metadata(leftoversPrefix) {
		id, _ := strconv.ParseUint(strings.TrimPrefix(key, leftoversPrefix), 10, 64)
		if s.cleanups[id] != nil {
			continue
		}
		var earlier *run
		if c := gone[id]; c != nil {
			earlier = c.run
		}
		c := &cleanup{run: newRun(), tried: make(chan struct{})}
		s.cleanups[id] = c
		c.run.follow(earlier, func() {
			c.run.retry(s.host, key, cleanPause, func() error { return clean(c.run.ctx, s.host, key, record) }, c.report)
			c.report(nil)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.cleanups, id)
		})
	}
}

func (c *cleanup) report(err error) {
	c.once.Do(func() {
		c.err = err
		close(c.tried)
	})
}

func (c *cleanup) await(ctx context.Context) error {
	if err := wait(ctx, c.tried); err != nil {
		return err
	}
	return c.err
}

// clean makes one attempt.
func clean(ctx context.Context, host *job.Host, key string, record []byte) error {
	var l leftovers
	if err := json.Unmarshal(record, &l); err != nil {
		return driver.Unreadable(key, err)
	}
	end := kinds.EndOf(&catalog.Relation{Kind: l.Kind, Connector: &catalog.Connector{Driver: l.Driver}})
	ctx, cancel := context.WithTimeout(ctx, cleanTime)
	defer cancel()
	options := driver.Options{Declared: end.Options, Given: l.Options, Secrets: l.Secrets}
	err := options.Conceal(end.Clean(ctx, &driver.Spec{Name: l.Name, Identity: l.Identity, Options: options}))
	if err != nil && host.Now()-l.Dropped < giveUpAfter {
		return err
	} else if err != nil {
		host.Logger.Error("gave up removing what a dropped connector left in another system", "connector", l.Name, "identity", l.Identity, "error", err)
	}
	txn := host.Engine.Begin()
	txn.Delete(key)
	_, err = txn.Commit(true)
	return err
}
