package exec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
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
		if _, err := fmt.Sscanf(key, ledgerKey, &l.relation, &l.generation, &d.From); err != nil {
			continue // the key is not that of a decision
		}
		if err := json.Unmarshal(value, &d); err != nil {
			d.unreadable = sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
		ledgers[l] = append(ledgers[l], d)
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

// checkDecisions fails if one is unreadable. Without it a replay would drop other rows than the query did.
func (q *persistent) checkDecisions() error {
	for _, d := range q.drops.recorded {
		if d.unreadable != nil {
			return d.unreadable
		}
	}
	return nil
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
