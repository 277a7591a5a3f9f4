package script

import (
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

func (g *Generator) between(low, high int) int { return low + g.random.IntN(high-low+1) }

func (g *Generator) percent(chance int) bool { return g.random.IntN(100) < chance }

func (g *Generator) oneOf(texts ...string) string { return pick(g, texts) }

// sometimes is one of some texts, or nothing.
func (g *Generator) sometimes(chance int, texts ...string) string {
	if g.percent(chance) {
		return pick(g, texts)
	}
	return ""
}

func pick[T any](g *Generator, list []T) T { return list[g.random.IntN(len(list))] }

// prefer picks an item that passes a test, unless there is none, or once in a while.
func prefer[T any](g *Generator, list []T, test func(T) bool) T {
	if passed := lists.Filter(list, test); len(passed) > 0 && g.percent(95) {
		return pick(g, passed)
	}
	return pick(g, list)
}

// some picks at least one item, and no item twice.
func some[T any](g *Generator, list []T, most int) []T {
	return lists.Pick(list, g.random.Perm(len(list))[:g.between(1, min(most, len(list)))])
}

type option struct {
	weight int
	draw   func() Step
}

func (g *Generator) weighted(options []option) Step {
	var tickets []option
	for _, o := range options {
		tickets = append(tickets, slices.Repeat([]option{o}, o.weight)...)
	}
	return pick(g, tickets).draw()
}

// commas lists a text for each item.
func commas[T any](list []T, text func(T) string) string {
	return strings.Join(lists.Map(list, text), ", ")
}

// several lists n texts.
func several(n int, text func() string) string {
	return commas(lists.Range(0, n), func(int) string { return text() })
}
