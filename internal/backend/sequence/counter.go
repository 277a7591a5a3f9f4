// Package sequence hands out the values of sequences.
//
// A value is never handed out twice, even after a crash, and yet most cost no write. A counter stores a value some way
// ahead of the last one that it has given, in a commit of its own, and after a crash goes on from there. A clean stop
// stores the exact value, and so leaves no gap.
package sequence

import (
	"encoding/json"
	"fmt"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// A counter reserves an eighth of the values that it has given since the server started, within these bounds. A bulk load
// thus waits for few syncs, and a crash leaves a gap that is small beside the sequence's use.
const (
	minReserve = 32
	maxReserve = 1 << 16
)

// State is how far a sequence has counted.
type State struct {
	Last   int64 `json:"last"`
	Called bool  `json:"called,omitempty"` // Last has been handed out; otherwise it is the next value
}

// Counter counts for one epoch of a sequence. Any goroutine may use it.
type Counter struct {
	key string // in the log's metadata

	mu    sync.Mutex
	log   *commitlog.Log // nil until the epoch is committed
	state State
	given int64
	// reserved is how many more values the stored state covers, if they are counted by the definition reservedFor.
	reserved    int64
	reservedFor *catalog.SequenceDefinition
}

func newCounter(sequence *catalog.Relation) *Counter {
	return &Counter{key: keyOf(sequence), state: State{Last: sequence.Sequence.First}}
}

func keyOf(sequence *catalog.Relation) string {
	return fmt.Sprintf("sequence/%d/%d", sequence.ID, sequence.Sequence.Epoch)
}

// State returns how far it has counted, and how many more values it can give without a write.
func (c *Counter) State() (state State, reserved int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state, c.reserved
}

// Next hands out a value.
func (c *Counter) Next(sequence *catalog.Relation) (int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, err := successor(sequence, c.state)
	if err != nil {
		return 0, err
	}
	if definition := sequence.Sequence; c.log != nil && (c.reserved == 0 || c.reservedFor != definition) {
		steps := int64(min(uint64(min(max(c.given/8, minReserve), maxReserve)), stepsLeft(definition, next)))
		if err := c.store(State{Last: next + steps*definition.Increment, Called: true}); err != nil {
			return 0, err
		}
		c.reserved, c.reservedFor = steps+1, definition
	}
	c.state, c.reserved, c.given = State{Last: next, Called: true}, max(c.reserved-1, 0), c.given+1
	return next, nil
}

// Set carries out setval.
func (c *Counter) Set(sequence *catalog.Relation, state State) error {
	if definition := sequence.Sequence; state.Last < definition.Min || state.Last > definition.Max {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			state.Last, sequence.Name, definition.Min, definition.Max)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reserved = 0; c.log != nil {
		if err := c.store(state); err != nil {
			return err
		}
	}
	c.state = state
	return nil
}

func successor(sequence *catalog.Relation, state State) (int64, error) {
	definition := sequence.Sequence
	first, limit, which := definition.Min, definition.Max, "maximum"
	if definition.Increment < 0 {
		first, limit, which = definition.Max, definition.Min, "minimum"
	}
	switch {
	case !state.Called:
		return state.Last, nil
	case stepsLeft(definition, state.Last) > 0:
		return state.Last + definition.Increment, nil
	case definition.Cycle:
		return first, nil
	}
	return 0, sqlerr.New(sqlerr.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, which, sequence.Name, limit)
}

// stepsLeft counts the values that follow one before the sequence's limit. Distances are unsigned, as they may pass 2⁶³.
func stepsLeft(definition *catalog.SequenceDefinition, from int64) uint64 {
	switch {
	case definition.Increment > 0 && from < definition.Max:
		return uint64(definition.Max-from) / uint64(definition.Increment)
	case definition.Increment < 0 && from > definition.Min:
		return uint64(from-definition.Min) / uint64(-definition.Increment)
	}
	return 0
}

// store makes a state durable. The caller holds mu.
func (c *Counter) store(state State) error {
	txn := c.log.Begin()
	defer txn.Abort()
	if err := c.put(txn, state); err != nil {
		return err
	}
	_, err := txn.Commit(true)
	return err
}

func (c *Counter) put(txn *commitlog.Txn, state State) error {
	value, err := json.Marshal(state)
	if err == nil {
		txn.Put(c.key, value)
	}
	return err
}
