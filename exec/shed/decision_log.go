package shed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// decision is how much a query drops, from a position on. It is stored as JSON.
type decision struct {
	From    int64     `json:"from"`
	Cutoffs []float64 `json:"cutoffs"` // by site
	Keeps   []float64 `json:"keeps"`   // the shares of rows that the cutoffs were meant to keep

	unreadable error // why its stored form could not be read
}

func keepAll(sites int) *decision {
	return &decision{Cutoffs: make([]float64, sites), Keeps: slices.Repeat([]float64{1}, sites)}
}

func (d *decision) dropsAny() bool {
	return d != nil && slices.ContainsFunc(d.Cutoffs, func(cutoff float64) bool { return cutoff > 0 })
}

// QueryID tells a persistent query from the earlier and later ones of its relation.
type QueryID struct {
	Relation   uint64
	Generation int64
}

// keyFormat makes a key of the log's metadata from a QueryID and the position of a decision.
const keyFormat = "shed/%d/%d/%d"

func (id QueryID) key(from int64) string {
	return fmt.Sprintf(keyFormat, id.Relation, id.Generation, from)
}

// DecisionLog keeps each query's decisions as metadata of the log, so that a replay drops the same rows
// as the first run did. Any goroutine may use it.
type DecisionLog struct {
	log     *commitlog.Log
	byQuery sync.Map // of []decision, in order, by QueryID
}

// LoadDecisions reads the decisions that a log has.
func LoadDecisions(log *commitlog.Log) *DecisionLog {
	byQuery := map[QueryID][]decision{}
	for key, value := range log.Metadata() {
		var id QueryID
		var d decision
		if _, err := fmt.Sscanf(key, keyFormat, &id.Relation, &id.Generation, &d.From); err != nil {
			continue // the key is not that of a decision
		}
		if err := json.Unmarshal(value, &d); err != nil {
			d.unreadable = sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
		byQuery[id] = append(byQuery[id], d)
	}
	l := &DecisionLog{log: log}
	for id, all := range byQuery {
		slices.SortFunc(all, func(a, b decision) int { return cmp.Compare(a.From, b.From) })
		l.byQuery.Store(id, all)
	}
	return l
}

func (l *DecisionLog) of(id QueryID) []decision {
	found, _ := l.byQuery.Load(id)
	all, _ := found.([]decision)
	return all
}

// add makes a decision durable, and deletes the obsolete ones. It returns those that the query then has.
func (l *DecisionLog) add(id QueryID, obsolete, kept []decision, next decision) ([]decision, error) {
	value, err := json.Marshal(next)
	if err != nil {
		return nil, err
	}
	txn := l.log.Begin()
	defer txn.Abort()
	for _, old := range obsolete {
		txn.Delete(id.key(old.From))
	}
	txn.Put(id.key(next.From), value)
	if _, err := txn.Commit(true); err != nil {
		return nil, err
	}
	all := append(slices.Clone(kept), next)
	l.byQuery.Store(id, all)
	return all, nil
}

// RemoveUnwanted deletes the decisions of the queries that are not wanted.
func (l *DecisionLog) RemoveUnwanted(wanted func(QueryID) bool) error {
	for key := range l.byQuery.Range {
		if id := key.(QueryID); !wanted(id) {
			if err := l.remove(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *DecisionLog) remove(id QueryID) error {
	txn := l.log.Begin()
	defer txn.Abort()
	for _, d := range l.of(id) {
		txn.Delete(id.key(d.From))
	}
	_, err := txn.Commit(true)
	if err == nil {
		l.byQuery.Delete(id)
	}
	return err
}
