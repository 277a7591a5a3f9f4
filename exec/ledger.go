package exec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"aurora-sql/internal/commitlog"
)

// ledger names the decisions of one query, which are kept as metadata of the log.
type ledger struct {
	relation   uint64
	generation int64
}

const ledgerKey = "shed/%d/%d/%d"

func (l ledger) key(from int64) string { return fmt.Sprintf(ledgerKey, l.relation, l.generation, from) }

func (q *persistent) ledger() ledger { return ledger{q.derived.relation().ID, q.definition.Generation} }

func (e *Engine) loadLedgers() {
	ledgers := map[ledger][]decision{}
	for key, value := range e.log.Metadata() {
		var l ledger
		var d decision
		if _, err := fmt.Sscanf(key, ledgerKey, &l.relation, &l.generation, &d.From); err == nil && json.Unmarshal(value, &d) == nil {
			ledgers[l] = append(ledgers[l], d)
		}
	}
	for l, all := range ledgers {
		slices.SortFunc(all, func(a, b decision) int { return cmp.Compare(a.From, b.From) })
		e.ledgers.Store(l, all)
	}
}

func (e *Engine) decisions(l ledger) []decision {
	found, _ := e.ledgers.Load(l)
	all, _ := found.([]decision)
	return all
}

// tidyLedgers deletes those of queries that have been dropped or replaced.
func (e *Engine) tidyLedgers() error {
	for key := range e.ledgers.Range {
		l := key.(ledger)
		if s, err := e.stream(l.relation, ""); err == nil && s.relation().Query.Generation <= l.generation {
			continue
		}
		err := e.commit(func(txn *commitlog.Txn) error {
			for _, d := range e.decisions(l) {
				txn.Delete(l.key(d.From))
			}
			return nil
		})
		if err != nil {
			return err
		}
		e.ledgers.Delete(l)
	}
	return nil
}
