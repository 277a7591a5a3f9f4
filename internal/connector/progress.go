package connector

import (
	"encoding/json"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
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

// progress is zero for a connector that has yet to take a step.
func (r records) progress() (at progress, err error) {
	if record, found := r[progressRecord]; found {
		if err := json.Unmarshal(record, &at); err != nil {
			return progress{}, errUnreadable(progressRecord, err)
		}
	}
	return at, nil
}

func errUnreadable(name string, cause error) error {
	return sqlerr.New(sqlerr.DataCorrupted, "cannot read the connector's record %q: %w", name, cause).
		WithHint("Restore the data directory from a backup, or drop the connector and create it again.")
}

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
