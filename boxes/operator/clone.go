package operator

import (
	"bytes"
	"errors"

	"aurora-sql/internal/storage/state"
)

// A box's memory counts as mostly unused if it is sparseness times the size of its archive. An archive has no
// indexes and no spare room, so it is much smaller than the memory even of a full box.
const sparseness = 32

// Shrink copies the state of a box into a new box for the same node, if most of its memory is left over from a
// peak, and reports whether it did. Like Archive, it is called between commits.
func Shrink(box, fresh Box) bool {
	return FitsIn(box, box.StateBytes()/sparseness) && Clone(box, fresh) == nil
}

// FitsIn reports whether the archive of a box takes no more than so many bytes.
func FitsIn(box Box, bytes int) bool { return state.Save(&quota{left: bytes}, box.Archive) == nil }

// Clone copies the state of a box into a new box for the same node.
func Clone(box, fresh Box) error {
	var file bytes.Buffer
	if err := state.Save(&file, box.Archive); err != nil {
		return err
	}
	return state.Load(&file, int64(file.Len()), "memory", fresh.Archive)
}

// quota is an io.Writer that discards its data, and fails after so many bytes.
type quota struct{ left int }

var errOverQuota = errors.New("the archive is too large")

func (q *quota) Write(data []byte) (int, error) {
	if q.left -= len(data); q.left < 0 {
		return 0, errOverQuota
	}
	return len(data), nil
}
