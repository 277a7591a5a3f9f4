// Package bytesize reads and writes amounts of memory or disk.
package bytesize

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

var (
	form  = regexp.MustCompile(`^\s*(\d+(?:\.\d+)?)\s*(?:b|bytes|([kmgt])(?:i?b)?)?\s*$`)
	units = []string{"bytes", "kB", "MB", "GB", "TB"}
)

// Parse reads a number with an optional unit. As in PostgreSQL, a kB is 1,024 bytes.
func Parse(text string) (int64, error) {
	if match := form.FindStringSubmatch(strings.ToLower(text)); match != nil {
		size, _ := strconv.ParseFloat(match[1], 64) // too large a number is infinite
		if match[2] != "" {
			size = math.Ldexp(size, 10*(1+strings.Index("kmgt", match[2])))
		}
		if size < 1<<62 {
			return int64(size), nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid size: %q", text).WithHint("Write a number of bytes, kB, MB, GB or TB.")
}

// Format uses the largest unit in which a size is whole.
func Format(size int64) string {
	unit := 0
	for ; size > 0 && size%1024 == 0 && unit+1 < len(units); unit++ {
		size /= 1024
	}
	return strconv.FormatInt(size, 10) + " " + units[unit]
}
