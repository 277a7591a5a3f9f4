package cursor

import "aurora-sql/internal/base/guard"

// evict frees the cursor for the sake of other queries, whether its client is fetching or not. One that is
// running meets the refusal by itself. Any goroutine may call it, and it does not block.
func (c *Cursor) evict() { c.evictFor(func() error { return c.pipeline.Memory.OutOfMemory() }) }

// evictSnapshot is evict for a cursor whose old rows of a table take too much memory.
func (c *Cursor) evictSnapshot(cause error) { c.evictFor(func() error { return cause }) }

func (c *Cursor) evictFor(explain func() error) {
	go guard.Do(c.config.Runtime.Logger, c.query.SQL, func() {
		c.running.Lock()
		defer c.running.Unlock()
		if c.err == nil && c.stop != nil {
			c.abort(explain())
		}
	})
}

// abort ends the cursor and frees its memory. The caller holds c.running.
func (c *Cursor) abort(cause error) {
	c.evicting = true
	c.stop()
	c.err, c.last = cause, nil
	c.pipeline.Free()
	c.wake.Raise()
}
