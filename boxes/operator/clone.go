package operator

import (
	"bytes"
	"errors"

	"aurora-sql/internal/storage/state"
)

// sparseness is how many times the size of its archive a box's memory must be to count as mostly
// unused. An archive has no indexes and no spare room, so even that of a full box is much the smaller.
const sparseness = 32

// Shrink moves the state of a box into one that is fresh from New, if most of its memory is left over
// from a peak, and reports whether it did. It is for the same moments as Archive.
func Shrink(box, fresh Box) bool {
	return FitsIn(box, box.StateBytes()/sparseness) && Clone(box, fresh) == nil
}

// FitsIn reports whether the archive of a box takes no more than so many bytes.
func FitsIn(box Box, bytes int) bool { return state.Save(&quota{left: bytes}, box.Archive) == nil }

// Clone copies the state of a box into one that is fresh from New.
func Clone(box, fresh Box) error {
	var file bytes.Buffer
	if err := state.Save(&file, box.Archive); err != nil {
		return err
	}
	return state.Load(&file, int64(file.Len()), "memory", fresh.Archive)
}

// quota is an io.Writer that only counts.
type quota struct{ left int }

var errOverQuota = errors.New("the archive is too large")

func (q *quota) Write(data []byte) (int, error) {
	if q.left -= len(data); q.left < 0 {
		return 0, errOverQuota
	}
	return len(data), nil
}
