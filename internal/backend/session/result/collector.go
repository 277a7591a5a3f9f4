package result

import "aurora-sql/internal/value/train"

// Collector keeps copies of rows, for Materialized.
type Collector struct {
	Take   func(bytes int) error // is asked for the memory
	Trains []*train.Train
}

// Add copies a train.
func (c *Collector) Add(t *train.Train) error {
	if len(c.Trains) == 0 || c.Trains[len(c.Trains)-1].Full() {
		c.Trains = append(c.Trains, train.New(t.Types()))
	}
	last := c.Trains[len(c.Trains)-1]
	before := last.Footprint()
	last.AppendRange(t, 0, t.Len)
	return c.Take(last.Footprint() - before)
}
