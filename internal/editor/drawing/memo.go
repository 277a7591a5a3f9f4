package drawing

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxMemo bounds a Memo, in bytes. One that is full starts again.
const maxMemo = 32 << 20

// Memo is what checks have worked out, so that the next parses and translates only what an edit
// touches. A finding is filed under all that went into it but the relations that it names, and holds
// while those are the very same. The zero value is ready for concurrent use, and nil remembers nothing.
type Memo struct {
	mu       sync.Mutex
	catalog  *catalog.Snapshot // any DDL empties the memo
	findings map[digest]*finding
	size     int
	serial   uint64
}

type digest [sha256.Size]byte

// finding is a parsed fragment, the type of a box's rows, or a definition. It never changes.
type finding struct {
	serial   uint64 // stands for it in the keys of what is downstream
	basis    []*catalog.Relation
	fragment parsedFragment
	rows     *translate.Rows
	built    int // the result's size
	relation *catalog.Relation
}

// findingSize is about the bytes of one, less its columns and its text.
const findingSize = 256

// key digests what a finding depends on. That includes who asks.
func (c *checker) key(text string, circumstances ...any) (key digest) {
	if c.memo == nil {
		return key
	}
	caller := &c.env.Caller
	return sha256.Sum256(fmt.Appendf(nil, "%d %q %q %#v %s", caller.Current, caller.Path, caller.Zone.Name(), circumstances, text))
}

// recall gives a finding that still holds, or nil.
func (c *checker) recall(key digest) *finding {
	m := c.memo
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.findings[key]
	if found == nil || m.catalog != c.forecast.Before {
		return nil
	}
	for _, relation := range found.basis {
		if c.lookup(relation.Name) != relation {
			return nil
		}
	}
	return found
}

// remember files a finding that names some relations, and gives its serial number.
func (c *checker) remember(key digest, f finding, uses []uint64, bytes int) uint64 {
	m := c.memo
	if m == nil {
		return 0
	}
	f.basis = c.forecast.Expanded(uses)
	bytes += findingSize + len(f.basis)*portSize
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += bytes; m.catalog != c.forecast.Before || m.size > maxMemo {
		m.catalog, m.findings, m.size = c.forecast.Before, map[digest]*finding{}, bytes
	}
	m.serial++
	if f.serial = m.serial; bytes <= maxMemo {
		m.findings[key] = &f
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

// parseFragment spares a second parse of what is typed a box at a time, and then written again.
func (c *checker) parseFragment(form sqlfront.Form, text string) parsedFragment {
	parsed, ok := c.fragments[fragmentKey{form, text}]
	if ok {
		return parsed
	}
	key := c.key(text, "fragment", form)
	if found := c.recall(key); found != nil {
		parsed = found.fragment
	} else if parsed.Fragment, parsed.err = sqlfront.ParseFragment(form, text); parsed.err == nil {
		c.remember(key, finding{fragment: parsed}, nil, len(text))
	}
	c.fragments[fragmentKey{form, text}] = parsed
	return parsed
}

// foresee adds what a CREATE would make to the forecast.
func (c *checker) foresee(name, sql string) (*catalog.Relation, error) {
	key := c.key(sql, "definition", c.forecast.IDFor(name))
	if found := c.recall(key); found != nil {
		c.forecast.Add(found.relation)
		return found.relation, nil
	}
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		return nil, err
	}
	relation, err := c.forecast.Define(statements[0])
	if err != nil || relation.IsConnector() { // which depends on more than it uses
		return relation, err
	}
	var uses []uint64
	columns := len(relation.Columns)
	if relation.Query != nil {
		uses = relation.Query.Uses
		for _, seen := range relation.Query.Columns {
			columns += len(seen)
		}
	}
	c.remember(key, finding{relation: relation}, uses, 2*len(sql)+columns*columnSize)
	return relation, nil
}
