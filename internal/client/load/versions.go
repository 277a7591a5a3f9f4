package load

import (
	"regexp"
	"strings"
)

var versionName = regexp.MustCompile(`(^|_)(version|ver|release|revision|firmware)(_no|_number)?$`)

// maxSpellings bounds the memory that one column's versions take.
const maxSpellings = 100_000

// versions finds two values such as 1.1 and 1.10, which would become one value as numbers.
type versions struct {
	spellings map[string]string // by the number without its last zeros
	clash     [2]string         // the first two
	ruledOut  bool              // some value is not like a version
}

func (v *versions) add(text string) {
	if v.ruledOut || v.clash[0] != "" {
		return
	}
	major, minor, dotted := strings.Cut(text, ".")
	if !isDigits(major) || dotted && (!isDigits(minor) || len(major) > 4 || len(minor) > 3) {
		*v = versions{ruledOut: true}
		return
	}
	if strings.Trim(minor, "0") == "" { // 2, 2.0 and 2.00 are also the same version
		return
	}
	number := strings.TrimRight(text, "0")
	switch first, seen := v.spellings[number]; {
	case seen && first != text:
		v.clash = [2]string{first, strings.Clone(text)}
	case !seen && len(v.spellings) < maxSpellings:
		if v.spellings == nil {
			v.spellings = map[string]string{}
		}
		text = strings.Clone(text) // or it would keep its whole line in memory
		v.spellings[text[:len(number)]] = text
	}
}

// holdsVersions is true of a column whose values read as numbers, and would change their meaning as such.
func (j *job) holdsVersions(c *column, name string) bool {
	switch clash := c.versions.clash; {
	case c.versions.ruledOut || c.numbers.best() != decimalPoint:
		return false
	case clash[0] != "":
		j.note("Column %s is text, because it has both %s and %s. Pass --type %[1]s=numeric if those are the same.", name, clash[0], clash[1])
		return true
	}
	return c.digits < c.values && versionName.MatchString(name)
}
