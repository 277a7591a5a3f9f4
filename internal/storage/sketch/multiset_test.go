package sketch

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestASampleIsAlwaysAMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Multiset
		var members []string
		counts := map[string]int{}
		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			if len(members) > 0 && rapid.Bool().Draw(t, "removes") {
				i := rapid.IntRange(0, len(members)-1).Draw(t, "which")
				m.Add(members[i], -1)
				counts[members[i]]--
				members = append(members[:i], members[i+1:]...)
			} else {
				item := rapid.StringMatching(`[ab\x00é]{0,6}`).Draw(t, "item")
				m.Add(item, +1)
				counts[item]++
				members = append(members, item)
			}
			if item, ok := m.Sample(); m.Len() != int64(len(members)) || ok != (len(members) > 0) || ok && counts[item] == 0 {
				t.Fatalf("%d items and the sample %q, %v, for %q", m.Len(), item, ok, members)
			}
		}
	})
}

func TestTheLastOfManyIsFoundInLittleMemory(t *testing.T) {
	const items, kept = 100_000, 77_777
	var m Multiset
	for i := range items {
		m.Add(strconv.Itoa(i), +1)
	}
	if m.Bytes() > 16<<10 {
		t.Errorf("it takes %d bytes", m.Bytes())
	}
	for i := range items {
		if i != kept {
			m.Add(strconv.Itoa(i), -1)
		}
	}
	if item, _ := m.Sample(); item != strconv.Itoa(kept) {
		t.Errorf("the sample is %q, want %d", item, kept)
	}
}
