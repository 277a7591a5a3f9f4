package types

import (
	"fmt"
	"strings"
)

// intervalFields has, from the largest on, the bit of each field in the high half of an interval's modifier.
var intervalFields = []struct {
	bit  int
	name string
}{{2, "year"}, {1, "month"}, {3, "day"}, {10, "hour"}, {11, "minute"}, {12, "second"}}

// intervalQualifier writes a modifier as it follows the word interval: " day to second(3)".
func intervalQualifier(mod int32) string {
	const allFields, fullPrecision = 0x7FFF, 0xFFFF
	var names []string
	for _, field := range intervalFields {
		if mod>>16 != allFields && mod>>(16+field.bit)&1 != 0 {
			names = append(names, " "+field.name)
		}
	}
	if len(names) > 2 {
		names = []string{names[0], names[len(names)-1]}
	}
	qualifier := strings.Join(names, " to")
	if precision := mod & fullPrecision; precision != fullPrecision {
		qualifier += fmt.Sprintf("(%d)", precision)
	}
	return qualifier
}
