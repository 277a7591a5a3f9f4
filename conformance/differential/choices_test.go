package differential

import (
	"math/rand/v2"
	"slices"

	"aurora-sql/internal/base/lists"
)

// choices records the decisions that made a query. Any record gives a valid query, and 0 is always
// the simplest decision, so a query is shrunk by editing its record.
type choices struct {
	label string
	picks []int
	parts []*choices
}

func (c *choices) clone() *choices {
	return &choices{c.label, slices.Clone(c.picks), lists.Map(c.parts, (*choices).clone)}
}

// all lists a record and its descendants, parents first.
func (c *choices) all() []*choices {
	list := []*choices{c}
	for _, part := range c.parts {
		list = append(list, part.all()...)
	}
	return list
}

// dice replays a record, and records what it decides. Past the end it draws from random, or gives 0
// if that is nil.
type dice struct {
	random *rand.Rand
	replay choices
	record *choices
}

func newDice(random *rand.Rand, replay choices) *dice {
	replay.parts = slices.Clone(replay.parts)
	return &dice{random, replay, &choices{label: replay.label}}
}

// part gives dice whose decisions can be edited without disturbing any others.
func (d *dice) part(label string) *dice {
	replay := choices{label: label}
	if at := slices.IndexFunc(d.replay.parts, func(c *choices) bool { return c.label == label }); at >= 0 {
		replay = *d.replay.parts[at]
		d.replay.parts = slices.Delete(d.replay.parts, at, at+1)
	}
	part := newDice(d.random, replay)
	d.record.parts = append(d.record.parts, part.record)
	return part
}

func (d *dice) below(n int) (pick int) {
	switch {
	case len(d.replay.picks) > 0:
		pick, d.replay.picks = d.replay.picks[0]%n, d.replay.picks[1:]
	case d.random != nil:
		pick = d.random.IntN(n)
	}
	d.record.picks = append(d.record.picks, pick)
	return pick
}

func (d *dice) between(low, high int) int { return low + d.below(high-low+1) }

func (d *dice) percent(chance int) bool { return d.below(100) >= 100-chance }

// sometimes is text, or nothing.
func (d *dice) sometimes(chance int, text string) string {
	if d.percent(chance) {
		return text
	}
	return ""
}

func oneOf[T any](d *dice, options ...T) T { return options[d.below(len(options))] }

func shuffled[T any](d *dice, list []T) []T {
	list = slices.Clone(list)
	for i := range list {
		j := d.between(i, len(list)-1)
		list[i], list[j] = list[j], list[i]
	}
	return list
}

func repeated[T any](n int, next func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = next()
	}
	return list
}

func filtered[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
