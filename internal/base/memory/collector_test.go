package memory

import "testing"

func TestHeadroomFollowsWhatHasPointers(t *testing.T) {
	for _, c := range []struct {
		name          string
		live, scanned uint64
		want          int
	}{
		{"a new process", 0, 0, 800},
		{"a small heap", 64 << 20, 8 << 20, 50},
		{"a large join", 4 << 30, 16 << 20, 25},
		{"thousands of queries", 256 << 20, 128 << 20, 75},
		{"a large tree", 4 << 30, 4 << 30, 100},
	} {
		if got := growthPercent(c.live, c.scanned); got != c.want {
			t.Errorf("%s may grow by %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
