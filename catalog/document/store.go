package document

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
)

// The keys of the log's metadata.
const (
	keyPrefix  = "document/"
	lastNumber = "last_document"
)

// The most bytes, as stored, that all documents may take, and those of one owner who is no superuser.
const (
	maxBytes        = 16 << 20
	maxBytesOfOwner = 4 << 20
)

func (a Address) storageKey() string {
	return keyPrefix + string(a.Kind) + "/" + a.Parent + "/" + a.Key
}

// Store is all the documents. Readers wait for no disk.
type Store struct {
	changing sync.Mutex // held for the whole of a Change

	mu      sync.RWMutex
	folders map[Folder]map[string]*Document
	bytes   map[access.RoleID]int // by owner
	last    uint64
}

// Load reads the documents from the log's metadata.
func Load(metadata map[string][]byte) (*Store, error) {
	s := &Store{folders: map[Folder]map[string]*Document{}, bytes: map[access.RoleID]int{}}
	for key, value := range metadata {
		var err error
		if key == lastNumber {
			err = json.Unmarshal(value, &s.last)
		} else if strings.HasPrefix(key, keyPrefix) {
			var d *Document
			d, err = decode(value)
			s.set(d.Address, d)
		}
		if err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
	}
	return s, nil
}

// Get finds a document, or gives nil.
func (s *Store) Get(at Address) *Document {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.folders[at.Folder][at.Key]
}

// List gives the documents of a folder at one moment, by name.
func (s *Store) List(folder Folder) []*Document {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.folders[folder]), func(a, b *Document) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Key, b.Key))
	})
}

// set stores a document at an address, or deletes the one there if d is nil.
func (s *Store) set(at Address, d *Document) {
	if old := s.folders[at.Folder][at.Key]; old != nil {
		s.bytes[old.Owner] -= old.size
	}
	if d == nil {
		if delete(s.folders[at.Folder], at.Key); len(s.folders[at.Folder]) == 0 {
			delete(s.folders, at.Folder)
		}
		return
	}
	if s.folders[at.Folder] == nil {
		s.folders[at.Folder] = map[string]*Document{}
	}
	s.folders[at.Folder][at.Key] = d
	s.bytes[d.Owner] += d.size
}

// Change is a set of writes to documents that are committed together. Only one is in progress at a time, so the store
// does not change under it. Reads from the store do not see its own writes.
type Change struct {
	store   *Store
	pending map[Address]*Document // nil to delete
	last    uint64
	locked  bool
}

// Begin starts a change, which must be ended.
func (s *Store) Begin() *Change {
	s.changing.Lock()
	return &Change{s, map[Address]*Document{}, s.last, true}
}

// End lets the next change begin. It may be called again.
func (c *Change) End() {
	if c.locked {
		c.locked = false
		c.store.changing.Unlock()
	}
}

// Resume reopens a change that has been ended. Other changes may have been committed since, so it can be used to check
// statements but must not be written.
func (c *Change) Resume() {
	if !c.locked {
		c.store.changing.Lock()
		c.locked = true
	}
}

// NewKey gives a number that has never been a key.
func (c *Change) NewKey() string {
	c.last++
	return strconv.FormatUint(c.last, 10)
}

// Put adds or replaces a document.
func (c *Change) Put(d *Document) { c.pending[d.Address] = d }

// Delete removes a document, and the sheets of a draft.
func (c *Change) Delete(d *Document) {
	c.pending[d.Address] = nil
	for _, sheet := range c.store.sheetsOf(d) {
		c.pending[sheet.Address] = nil
	}
}

func (s *Store) sheetsOf(d *Document) []*Document {
	if d.Kind != Draft {
		return nil
	}
	return s.List(Folder{Sheet, d.Key})
}

// Empty reports whether there is nothing to commit.
func (c *Change) Empty() bool { return len(c.pending) == 0 }

// Write adds the change to a transaction of the log.
func (c *Change) Write(txn access.Store) error {
	for at, d := range c.pending {
		if d == nil {
			txn.Delete(at.storageKey())
			continue
		}
		stored, err := d.encode()
		if err != nil {
			return err
		}
		d.size = len(stored)
		txn.Put(at.storageKey(), stored)
	}
	if c.last != c.store.last {
		txn.Put(lastNumber, strconv.AppendUint(nil, c.last, 10))
	}
	return nil
}

// CheckRoom refuses a change that would take the documents past a size limit. Call it after Write, which measures them.
func (c *Change) CheckRoom(policy *access.Policy) error {
	growth := map[access.RoleID]int{}
	for at, d := range c.pending {
		if old := c.store.Get(at); old != nil {
			growth[old.Owner] -= old.size
		}
		if d != nil {
			growth[d.Owner] += d.size
		}
	}
	const hint = "Delete drafts, palette items or layouts that are no longer needed."
	used, added := 0, 0
	for _, bytes := range c.store.bytes {
		used += bytes
	}
	for owner, bytes := range growth {
		if added += bytes; bytes > 0 && c.store.bytes[owner]+bytes > maxBytesOfOwner && !policy.IsSuperuser(owner) {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, `the editor stores at most %s for role "%s"`, bytesize.Format(maxBytesOfOwner), policy.Name(owner)).WithHint(hint)
		}
	}
	if added > 0 && used+added > maxBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the editor stores at most %s", bytesize.Format(maxBytes)).WithHint(hint)
	}
	return nil
}

// Publish makes a committed change visible to readers.
func (c *Change) Publish() {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	for at, d := range c.pending {
		c.store.set(at, d)
	}
	c.store.last = c.last
}
