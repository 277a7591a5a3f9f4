package builtin

import (
	secure "crypto/rand"
	bytewise "encoding/binary"
	"math/rand/v2"

	"aurora-sql/internal/value/types"
)

func randomFunctions() []function {
	return []function{
		def("random", types.Float8, perSite(random)).volatile(),
		def("gen_random_uuid", types.UUID, perSite(randomUUID)).volatile(),
	}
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

// randomUUID cannot be guessed in a session. In a persistent query it repeats on replay, as random does.
func randomUUID(c *Call) kernel {
	c.env.randomSites++
	site := c.env.randomSites
	var source *rand.ChaCha8
	var position int64
	return func(c *Call) {
		if source == nil || position != c.env.Position {
			var seed [32]byte
			if position = c.env.Position; c.env.Session != nil {
				secure.Read(seed[:])
			} else {
				for i, word := range [...]uint64{c.env.Seed, site, uint64(position)} {
					bytewise.LittleEndian.PutUint64(seed[8*i:], word)
				}
			}
			source = rand.NewChaCha8(seed)
		}
		for range c.rows {
			var id [16]byte
			_, _ = source.Read(id[:])                       // it never fails
			id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, variant 1
			c.out.AppendText(id[:])
		}
	}
}
