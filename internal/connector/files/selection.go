package files

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"aurora-sql/internal/connector/driver"
)

// anyDepth is the segment of a pattern that stands for any number of directories.
const anyDepth = "**"

// temporarySuffixes end the names that programs give to files which they are still writing.
var temporarySuffixes = []string{".tmp", ".temp", ".part", ".partial", ".filepart", ".inprogress", ".crdownload", ".swp", "._copying_", "~"}

// selection is the segments of a pattern, which says what a source reads. An empty one takes everything.
type selection []string

// quoteEncoded keeps a character that was percent-encoded from having a meaning in a pattern.
var quoteEncoded = strings.NewReplacer("%2A", `\*`, "%2a", `\*`, "%5B", `\[`, "%5b", `\[`, "%3F", `\?`, "%3f", `\?`, "%5C", `\\`, "%5c", `\\`, "[!", "[^")

func (l *location) selection() (s selection, _ error) {
	for _, encoded := range l.pattern {
		segment, err := url.PathUnescape(quoteEncoded.Replace(encoded))
		if err == nil {
			_, err = path.Match(segment, "")
		}
		if err != nil || segment == anyDepth && slices.Contains(s, anyDepth) || segment == ".." {
			return nil, driver.InvalidOption("url", "has a pattern that is malformed").WithHint("A pattern may have *, [a-z], and one ** for any directories.")
		}
		s = append(s, segment)
	}
	return s, nil
}

// isHidden is true of a file or a directory that is never read. Hadoop and Spark begin their own with an underscore.
func isHidden(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") ||
		slices.ContainsFunc(temporarySuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// takes reports whether a file is read, by its path below the source's place. All that is in a directory which matches is.
func (s selection) takes(name string) bool {
	segments := strings.Split(name, "/")
	return !slices.ContainsFunc(segments, isHidden) && s.matches(segments, false)
}

// enters reports whether a directory may have files that are read.
func (s selection) enters(name string) bool {
	return !isHidden(path.Base(name)) && s.matches(strings.Split(name, "/"), true)
}

func (s selection) matches(segments []string, mayGoOn bool) bool {
	switch {
	case len(s) == 0:
		return true
	case len(segments) == 0:
		return mayGoOn
	case s[0] == anyDepth:
		return s[1:].matches(segments, mayGoOn) || s.matches(segments[1:], mayGoOn)
	}
	matched, _ := path.Match(s[0], segments[0]) // the pattern has been checked
	return matched && s[1:].matches(segments[1:], mayGoOn)
}
