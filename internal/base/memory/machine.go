package memory

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Available is the least of the machine's memory and the limits of the process's control groups,
// given the root of a Linux file system.
func Available(root fs.FS) (bytes int64, known bool) {
	bytes = math.MaxInt64
	for line := range strings.Lines(read(root, "proc/meminfo")) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "MemTotal:" {
			bytes = min(number(fields[1]), math.MaxInt64>>10) << 10
		}
	}
	for line := range strings.Lines(read(root, "proc/self/cgroup")) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case fields[1] == "":
			bytes = min(bytes, groupLimit(root, "sys/fs/cgroup", fields[2], "memory.max"))
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			bytes = min(bytes, groupLimit(root, "sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes"))
		}
	}
	return bytes, bytes < math.MaxInt64
}

// groupLimit looks at the group's ancestors too. In a container, only the root of them may be mounted.
func groupLimit(root fs.FS, mount, group, file string) int64 {
	limit := number(read(root, path.Join(mount, group, file)))
	if parent := path.Dir(group); parent != group {
		return min(limit, groupLimit(root, mount, parent, file))
	}
	return limit
}

func read(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name) // a file that is missing sets no limit
	return string(data)
}

func number(text string) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil && n > 0 {
		return n
	}
	return math.MaxInt64
}
