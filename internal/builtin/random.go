package builtin

import (
	"math/rand/v2"

	"aurora-sql/internal/types"
)

func randomFunctions() []function {
	return []function{def("random", types.Float8, perSite(random)).volatile()}
}

// random has a generator for each call site, which starts afresh at each position. Every row draws
// a number, needed or not, so that the nth row of a position always has the nth.
func random(c *Call) kernel {
	c.env.randomSites++
	site := c.env.randomSites
	var source rand.PCG
	generator := rand.New(&source)
	var started bool
	var position int64
	return func(c *Call) {
		if !started || position != c.env.Position {
			started, position = true, c.env.Position
			source.Seed(c.env.Seed, site)
			source.Seed(source.Uint64(), uint64(position))
			source.Seed(source.Uint64(), source.Uint64()) // so that neighboring positions start far apart
		}
		out := Resize[float64](c.out, c.rows)
		for row := range out {
			out[row] = generator.Float64()
		}
	}
}
