package registry

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

const (
	headerSize = 5

	// The limits of a cache. The size is that of the schemas' text.
	maxCached     = 256
	maxCachedSize = 8 << 20
)

// IsFramed reports whether a message begins as one in the wire format does.
func IsFramed(message []byte) bool { return len(message) >= headerSize && message[0] == 0 }

// AppendHeader begins a message in the wire format.
func AppendHeader(dst []byte, id int) []byte {
	return binary.BigEndian.AppendUint32(append(dst, 0), uint32(id))
}

var errNotFramed = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "message does not begin with the id of a schema").
	WithHint("For messages that were written without a registry, leave out the option registry.")

// Cache has the compiled schemas of recent messages. It belongs to one goroutine.
type Cache[T any] struct {
	client  *Client
	of      Type
	compile func(Schema) (T, error)
	entries map[uint32]*entry[T]
	size    int
	uses    int64
}

type entry[T any] struct {
	compiled T
	err      error // the meaning of an id never changes, so neither does this
	size     int
	lastUse  int64
}

// NewCache makes a cache for schemas of one type.
func NewCache[T any](client *Client, of Type, compile func(Schema) (T, error)) *Cache[T] {
	return &Cache[T]{client: client, of: of, compile: compile, entries: map[uint32]*entry[T]{}}
}

// Open gives the schema with which a message was written, and what follows its header.
func (c *Cache[T]) Open(ctx context.Context, message []byte) (compiled T, payload []byte, err error) {
	if !IsFramed(message) {
		return compiled, nil, errNotFramed
	}
	id := binary.BigEndian.Uint32(message[1:])
	e := c.entries[id]
	if e == nil {
		e = c.load(ctx, id)
	}
	c.uses++
	e.lastUse = c.uses
	return e.compiled, message[headerSize:], e.err
}

func (c *Cache[T]) load(ctx context.Context, id uint32) *entry[T] {
	f, e := fetcher{Client: c.client, of: c.of}, &entry[T]{}
	err := error(errUnknown)
	if id <= math.MaxInt32 { // the registry would take a greater one for a wrong URL
		err = f.fetch(ctx, int(id))
	}
	if format.IsUnavailable(err) {
		e.err = err
		return e
	}
	isKnown := !errors.Is(err, errUnknown) // a replica may yet learn of it
	if err == nil {
		e.size = f.size
		e.compiled, err = c.compile(f.Schema)
	}
	if err != nil {
		named := *sqlerr.From(err)
		named.Message = fmt.Sprintf("cannot use schema %d: %s", id, named.Message)
		e.err = &named
	}
	if isKnown {
		for len(c.entries) >= maxCached || c.size+e.size > maxCachedSize {
			c.evict()
		}
		c.entries[id], c.size = e, c.size+e.size
	}
	return e
}

// evict drops the entry that has gone unused for longest.
func (c *Cache[T]) evict() {
	oldest := slices.MinFunc(slices.Collect(maps.Keys(c.entries)), func(a, b uint32) int {
		return cmp.Compare(c.entries[a].lastUse, c.entries[b].lastUse)
	})
	c.size -= c.entries[oldest].size
	delete(c.entries, oldest)
}
