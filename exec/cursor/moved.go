package cursor

import "aurora-sql/internal/value/train"

// Lent is Last.
func (c *Cursor) Lent() *train.Train { return c.Last() }
