package lock

import (
	"context"
	"encoding/binary"
)

// AdvisoryKey is the number to which an application gives a meaning of its own.
type AdvisoryKey struct {
	High, Low uint32
	Arguments uint8 // 1 for a bigint and 2 for two integers, which never name the same lock
}

// Advisory names an advisory lock.
func Advisory(key AdvisoryKey) Tag {
	return newTag(OnAdvisory, uint64(key.Arguments), string(binary.BigEndian.AppendUint64(nil, uint64(key.High)<<32|uint64(key.Low))))
}

// AdvisoryKey undoes Advisory.
func (t Tag) AdvisoryKey() AdvisoryKey {
	number := binary.BigEndian.Uint64([]byte(t.key))
	return AdvisoryKey{High: uint32(number >> 32), Low: uint32(number), Arguments: uint8(t.ID())}
}

// AcquireLasting takes a lock that outlasts the transaction, and reports whether it has. It has to be released as often as
// it has been taken.
func (h *Holder) AcquireLasting(ctx context.Context, tag Tag, mode Mode, wait bool) (bool, error) {
	c := claim{tag, mode}
	if h.lasting[c] == 0 {
		if granted, err := h.obtain(ctx, c, forSession, wait); !granted {
			return false, err
		}
	}
	if h.lasting == nil {
		h.lasting = map[claim]int64{}
	}
	h.lasting[c]++
	return true, nil
}

// ReleaseLasting undoes one call of AcquireLasting, and reports whether there was one.
func (h *Holder) ReleaseLasting(tag Tag, mode Mode) bool {
	c := claim{tag, mode}
	count := h.lasting[c]
	if count > 1 {
		h.lasting[c]--
	} else if count == 1 {
		delete(h.lasting, c)
		h.release([]claim{c}, forSession)
	}
	return count > 0
}

// ReleaseAllLasting undoes every call of AcquireLasting.
func (h *Holder) ReleaseAllLasting() {
	for c := range h.lasting {
		h.release([]claim{c}, forSession)
	}
	h.lasting = nil
}
