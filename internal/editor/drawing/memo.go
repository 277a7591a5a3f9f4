package drawing

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxMemo bounds a Memo, in bytes. A full one is emptied.
const maxMemo = 32 << 20

// Memo caches the results of checks, so that the next check parses and translates only what an edit touches. An entry
// is keyed by all its inputs except the relations that it names, and is valid while those are unchanged. The zero value
// is ready for concurrent use, and nil caches nothing.
type Memo struct {
	mu      sync.Mutex
	catalog *catalog.Snapshot // any DDL empties the memo
	entries map[digest]*memoEntry
	size    int
	serial  uint64
}

type digest [sha256.Size]byte

// memoEntry is a parsed fragment, the type of a box's rows, or a definition. It is immutable.
type memoEntry struct {
	serial       uint64 // stands for the entry in the keys of the boxes downstream
	dependencies []*catalog.Relation
	fragment     parsedFragment
	rows         *translate.Rows
	built        int // the result's size
	relation     *catalog.Relation
}

// memoEntrySize is roughly the size of an entry, without its columns and its text.
const memoEntrySize = 256

// cache is one check's access to a Memo. It judges the entries against that check's caller and forecast catalog.
type cache struct {
	memo      *Memo // may be nil
	caller    staging.Caller
	forecast  *ddl.Forecast
	fragments map[fragmentKey]parsedFragment // those that this check has parsed, kept even without a memo
}

func newCache(memo *Memo, caller staging.Caller, forecast *ddl.Forecast) *cache {
	return &cache{memo: memo, caller: caller, forecast: forecast, fragments: map[fragmentKey]parsedFragment{}}
}

// key hashes the inputs of an entry, together with the caller's role, path and zone.
func (c *cache) key(text string, inputs ...any) (key digest) {
	if c.memo == nil {
		return key
	}
	return sha256.Sum256(fmt.Appendf(nil, "%d %q %#v %s", c.caller.Current, c.caller.Zone.Name(), inputs, text))
}

// get returns the entry for a key if it is still valid, or else nil.
func (c *cache) get(key digest) *memoEntry {
	m := c.memo
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.entries[key]
	if found == nil || m.catalog != c.forecast.Before {
		return nil
	}
	for _, relation := range found.dependencies {
		if c.forecast.Lookup(relation.Name) != relation {
			return nil
		}
	}
	return found
}

// put stores an entry that depends on the relations in uses, and returns its serial number.
func (c *cache) put(key digest, f memoEntry, uses []uint64, bytes int) uint64 {
	m := c.memo
	if m == nil {
		return 0
	}
	f.dependencies = c.forecast.Expanded(uses)
	bytes += memoEntrySize + len(f.dependencies)*portSize
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += bytes; m.catalog != c.forecast.Before || m.size > maxMemo {
		m.catalog, m.entries, m.size = c.forecast.Before, map[digest]*memoEntry{}, bytes
	}
	m.serial++
	if f.serial = m.serial; bytes <= maxMemo {
		m.entries[key] = &f
	}
	return f.serial
}

type fragmentKey struct {
	form sqlfront.Form
	text string
}

type parsedFragment struct {
	*sqlfront.Fragment
	err error
}

// parseFragment parses a fragment once, though it is needed both to type its box and to write each statement that has
// the box.
func (c *cache) parseFragment(form sqlfront.Form, text string) parsedFragment {
	parsed, ok := c.fragments[fragmentKey{form, text}]
	if ok {
		return parsed
	}
	key := c.key(text, "fragment", form)
	if found := c.get(key); found != nil {
		parsed = found.fragment
	} else if parsed.Fragment, parsed.err = sqlfront.ParseFragment(form, text); parsed.err == nil {
		c.put(key, memoEntry{fragment: parsed}, nil, len(text))
	}
	c.fragments[fragmentKey{form, text}] = parsed
	return parsed
}

// define adds the relation that a CREATE statement would make to the forecast catalog.
func (c *cache) define(name, sql string) (*catalog.Relation, error) {
	key := c.key(sql, "definition", c.forecast.IDFor(name))
	if found := c.get(key); found != nil {
		c.forecast.Add(found.relation)
		return found.relation, nil
	}
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		return nil, err
	}
	relation, err := c.forecast.Define(statements[0])
	if err != nil || relation.IsConnector() { // a connector depends on more than its Uses, so it is not cached
		return relation, err
	}
	var uses []uint64
	columns := len(relation.Columns)
	if relation.Query != nil {
		uses = relation.Query.Uses
		for _, seen := range relation.Query.Seen {
			columns += len(seen)
		}
	}
	c.put(key, memoEntry{relation: relation}, uses, 2*len(sql)+columns*columnSize)
	return relation, nil
}
