package unique

import (
	"fmt"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// Batch is the keys that one transaction has written to a stream. It belongs to that transaction's goroutine, and must end.
type Batch struct {
	set     *Set
	account *memory.Account
	probe   probe
	kept    []int32
	// firstRows has, for each id, the number of the first row with that key, among those that the transaction has in the log.
	firstRows []int64
	checked   int64 // no commit of the set, up to this count, has any of the keys; or unchecked

	// Other transactions read these, under the set's mutex.
	keys       *keys.Table
	committing bool
	after      int64 // once it is committing, a position that is before its own
	ended      bool
	over       chan struct{}
}

// unchecked marks a batch whose rows were written without it.
const unchecked = -1

// Busy is the failure of a claim to a key, which another transaction is about to commit.
type Busy struct{ Over <-chan struct{} }

func (Busy) Error() string { return "the key is being written" }

// Begin starts a batch, whose memory counts as an owner's. Written reads the key's columns of the rows that the transaction
// already has, which no batch of this set has seen. It is nil if there are none.
func (s *Set) Begin(owner memory.Owner, written *commitlog.Reader) (*Batch, error) {
	s.mu.Lock()
	err, commits := s.load(), s.commits
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	b := &Batch{set: s, account: s.config.Memory.Open(owner, nil), keys: keys.NewTable(s.types), checked: commits, over: make(chan struct{})}
	if written != nil {
		if err := b.adopt(written); err != nil {
			b.End()
			return nil, err
		}
	}
	return b, nil
}

func (b *Batch) adopt(written *commitlog.Reader) error {
	b.checked = unchecked
	for count := int64(0); ; {
		t, err := written.Next()
		if t == nil {
			return err
		}
		b.probe.take(t, lists.UpTo[int](len(t.Columns)))
		for i, id := range b.probe.insert(b.keys) {
			if int(id) == len(b.firstRows) {
				b.firstRows = append(b.firstRows, count+int64(b.probe.rows[i]))
			}
		}
		if count += int64(t.Len); !b.account.Hold(b.bytes()) {
			return b.errTooLarge()
		}
	}
}

// Set is the one that began the batch.
func (b *Batch) Set() *Set { return b.set }

// Filter lists the rows of a train that are to be written, after so many that the transaction has in the log. The list is
// valid until the next call.
//
// A statement that will commit at once, and can be run again, may claim its keys. It then fails with Busy if another has
// claimed one of them or is committing it. So no two such statements are both told that they have written a key.
func (b *Batch) Filter(t *train.Train, written int64, claim bool) ([]int32, error) {
	s, p := b.set, &b.probe
	p.take(t, s.rule.Key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.strikeStored(p); claim {
		if err := b.claim(); err != nil {
			return nil, err
		}
	}
	known, keyless := len(b.firstRows), p.keyless
	b.kept = b.kept[:0]
	for i, id := range p.insert(b.keys) {
		if int(id) < len(b.firstRows) {
			continue
		}
		for ; len(keyless) > 0 && keyless[0] < p.rows[i]; keyless = keyless[1:] {
			b.kept = append(b.kept, keyless[0])
		}
		b.firstRows = append(lists.Grow(b.firstRows, 1), written+int64(len(b.kept)))
		b.kept = append(b.kept, p.rows[i])
	}
	switch b.kept = append(b.kept, keyless...); {
	case len(b.firstRows) == known:
		return b.kept, nil
	case !b.account.Hold(b.bytes()):
		return nil, b.errTooLarge()
	}
	return b.kept, s.checkRoom(b.bytes())
}

// claim lists the batch among the set's claims, unless one of those has a key of its probe. The caller holds the set's mutex.
func (b *Batch) claim() error {
	s := b.set
	s.withdraw(b) // if it has to give way, no other should give way to it
	for _, other := range s.claims {
		if b.probe.meets(other.keys) {
			return Busy{other.over}
		}
	}
	s.claims = append(s.claims, b)
	return nil
}

func (s *Set) withdraw(b *Batch) {
	s.claims = slices.DeleteFunc(s.claims, func(other *Batch) bool { return other == b })
}

func (b *Batch) bytes() int64 { return int64(b.keys.Bytes() + lists.Footprint(b.firstRows)) }

func (b *Batch) errTooLarge() error {
	return b.set.config.Memory.Refuse(fmt.Sprintf(`the keys that the transaction has written to stream "%s"`, b.set.relation.Name), b.bytes()).
		WithHint("Write fewer rows in one transaction, or raise --memory.")
}

// Truncate forgets the keys of all but the transaction's first so many rows.
func (b *Batch) Truncate(rows int64) {
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	// The table gives out the id that was deleted last first, so ids go on counting up in the order of their rows.
	for id := len(b.firstRows) - 1; id >= 0 && b.firstRows[id] >= rows; id-- {
		b.keys.Delete(int32(id))
		b.firstRows = b.firstRows[:id]
	}
}

// End gives up the claims and the memory. It is called once, after Committed or instead of it.
func (b *Batch) End() {
	b.account.Release()
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	b.set.withdraw(b)
	b.ended = true
	close(b.over)
}
