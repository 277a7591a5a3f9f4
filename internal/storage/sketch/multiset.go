// Package sketch counts a multiset of any size in bounded memory, and can still name one of its items after any
// additions and removals. This is known as L0 sampling.
//
// Each of several tables assigns the items to levels by a hash: half of them to the first level, a quarter to the
// second, and so on. A level keeps only the sum of its items. However many distinct items there are, some level of a
// table probably has just one, which can then be read back from the sum.
package sketch

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/storage/state"
)

// tables is part of the stored format, as is the hash. One table fails to isolate an item at most a third
// of the time, so all of them fail about once in 40 million.
const tables = 16

// Multiset is a sketch of a multiset of strings. They should be short, since each doubling of their number adds about
// 32 times the size of the longest. The zero value is empty.
type Multiset struct {
	count  int64
	levels [tables][]level
	bytes  int
}

// level is the sum of some items.
type level struct {
	count, length int64
	hashes        uint64
	words         []int64 // each is a sum of four bytes from every item
}

// Len counts the items, with their repeats.
func (m *Multiset) Len() int64 { return m.count }

// Bytes is the memory that it takes.
func (m *Multiset) Bytes() int { return m.bytes }

// Add adds so many copies of an item, or removes them if the number is negative.
func (m *Multiset) Add(item string, copies int64) {
	if m.count += copies; m.count == 0 {
		*m = Multiset{}
		return
	}
	padded := append([]byte(item), 0, 0, 0)
	for table := range m.levels {
		hash := xxh3.HashStringSeed(item, uint64(table))
		depth := bits.TrailingZeros64(hash)
		for len(m.levels[table]) <= depth {
			m.levels[table] = append(m.levels[table], level{})
		}
		l := &m.levels[table][depth]
		l.count, l.length, l.hashes = l.count+copies, l.length+copies*int64(len(item)), l.hashes+uint64(copies)*hash
		for i := range len(padded) / 4 {
			if i == len(l.words) {
				l.words, m.bytes = append(l.words, 0), m.bytes+8
			}
			l.words[i] += copies * int64(binary.LittleEndian.Uint32(padded[4*i:]))
		}
	}
}

// Sample gives one of the items. It fails if there are none, and otherwise very seldom.
func (m *Multiset) Sample() (item string, ok bool) {
	for table, levels := range m.levels {
		for _, l := range levels {
			if item, ok := l.mean(); ok && uint64(l.count)*xxh3.HashStringSeed(item, uint64(table)) == l.hashes {
				return item, true
			}
		}
	}
	return "", false
}

// mean is the level's item if all its items are the same, and otherwise means nothing.
func (l level) mean() (item string, ok bool) {
	if l.count <= 0 || l.length < 0 || l.length/l.count > 4*int64(len(l.words)) {
		return "", false
	}
	var data []byte
	for _, word := range l.words {
		data = binary.LittleEndian.AppendUint32(data, uint32(word/l.count))
	}
	return string(data[:l.length/l.count]), true
}

// Archive saves or restores it.
func (m *Multiset) Archive(a *state.Archive) {
	if state.Int(a, &m.count); m.count == 0 {
		return
	}
	m.bytes = 0
	for table := range m.levels {
		state.Each(a, &m.levels[table], func(l *level) {
			state.Int(a, &l.count, &l.length)
			state.Int(a, &l.hashes)
			state.Numbers(a, &l.words)
			m.bytes += 8 * len(l.words)
		})
	}
}
