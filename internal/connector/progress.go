package connector

import (
	"strconv"
	"strings"
)

// progress is how far a connector has got.
type progress struct {
	Rows    int64 `json:"rows"`
	Skipped int64 `json:"skipped,omitempty"`
	// Done is the number of a generator's last row, or the last position that a sink has read.
	Done int64 `json:"done"`
	// Time is when a generator's last row arrived, and Fraction what that lost by rounding.
	Time     int64   `json:"time,omitempty"`
	Fraction float64 `json:"fraction,omitempty"`
}

// records are the parts of the log's metadata that belong to one connector, by name. A step stores
// only those that it changes.
type records map[string][]byte

const progressRecord = "progress"

func recordKey(id uint64, name string) string {
	return "connector/" + strconv.FormatUint(id, 10) + "/" + name
}

func loadRecords(metadata map[string][]byte, id uint64) records {
	found, prefix := records{}, recordKey(id, "")
	for key, value := range metadata {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			found[name] = value
		}
	}
	return found
}
