package job

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"sync"

	"aurora-sql/exec/transaction"
	"aurora-sql/internal/connector/driver"
)

// Totals is the part of a connector's progress that the server keeps.
type Totals struct {
	Rows    int64 `json:"rows"`
	Skipped int64 `json:"skipped,omitempty"`
	// Done is the number of a generator's last row, or the last position that a sink has dealt with.
	Done int64 `json:"done"`
	// Within and Part complete a sink's driver.Mark.
	Within int64 `json:"within,omitempty"`
	Part   int64 `json:"part,omitempty"`
	// Time is when a generator's last row arrived, and Fraction what that lost by rounding.
	Time     int64   `json:"time,omitempty"`
	Fraction float64 `json:"fraction,omitempty"`
}

const totalsRecord = "progress"

// Progress is how far one connector has got, as the log's metadata has it. It outlasts the connector's jobs. Any goroutine
// may use it.
type Progress struct {
	id         uint64
	unreadable error
	committing sync.Mutex // taken before mu

	mu      sync.Mutex
	totals  Totals
	records driver.Records
}

// LoadProgress reads a connector's progress, which is zero if it has yet to commit anything.
func LoadProgress(host *Host, id uint64) *Progress {
	p := &Progress{id: id, records: driver.Records{}}
	prefix := p.key("")
	for key, value := range host.Metadata(prefix) {
		p.records[strings.TrimPrefix(key, prefix)] = value
	}
	if record, found := p.records[totalsRecord]; found {
		if err := json.Unmarshal(record, &p.totals); err != nil {
			p.totals, p.unreadable = Totals{}, driver.Unreadable(totalsRecord, err)
		}
	}
	return p
}

func (p *Progress) key(name string) string {
	return "connector/" + strconv.FormatUint(p.id, 10) + "/" + name
}

// Keys lists the keys that it has in the log's metadata.
func (p *Progress) Keys() (keys []string) {
	for name := range p.Records("") {
		keys = append(keys, p.key(name))
	}
	return keys
}

// Totals gives the committed totals.
func (p *Progress) Totals() Totals {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.totals
}

// Records gives the committed records whose names have a prefix.
func (p *Progress) Records(prefix string) driver.Records {
	p.mu.Lock()
	defer p.mu.Unlock()
	found := maps.Clone(p.records)
	maps.DeleteFunc(found, func(name string, _ []byte) bool { return !strings.HasPrefix(name, prefix) })
	return found
}

// Commit adds new totals and changed records to a transaction, and commits it, unless the context has ended.
func (p *Progress) Commit(ctx context.Context, txn *transaction.Transaction, totals Totals, changed driver.Records) (err error) {
	p.committing.Lock()
	defer p.committing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if changed[totalsRecord], err = json.Marshal(totals); err != nil {
		return err
	}
	return p.commit(txn, totals, changed)
}

// Delete removes some records in a commit of their own, whether or not a job is running.
func (p *Progress) Delete(txn *transaction.Transaction, names []string) error {
	p.committing.Lock()
	defer p.committing.Unlock()
	changed := driver.Records{}
	for _, name := range names {
		changed[name] = nil
	}
	return p.commit(txn, p.Totals(), changed)
}

// commit is called with committing held.
func (p *Progress) commit(txn *transaction.Transaction, totals Totals, changed driver.Records) error {
	for name, value := range changed {
		if value == nil {
			txn.Delete(p.key(name))
		} else {
			txn.Put(p.key(name), value)
		}
	}
	if _, err := txn.Commit(true); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.totals = totals
	for name, value := range changed {
		if p.records[name] = value; value == nil {
			delete(p.records, name)
		}
	}
	return nil
}

// Fence waits for a commit that is under way. A job whose context has ended then commits nothing more, though it may
// take longer to return.
func (p *Progress) Fence() {
	p.committing.Lock()
	defer p.committing.Unlock()
}
