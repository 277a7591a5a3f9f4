package nats

import (
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// The wildcards.
const (
	anyWord    = "*"
	anySubject = ">" // one or more last words
)

func isSubject(text string) bool {
	words := strings.Split(text, ".")
	return isPlain(text) && !slices.Contains(words, "") && !slices.Contains(words[:len(words)-1], anySubject)
}

func hasWildcards(subject string) bool {
	words := strings.Split(subject, ".")
	return slices.Contains(words, anyWord) || slices.Contains(words, anySubject)
}

// covers reports whether a filter matches all that another does.
func covers(filter, other string) bool {
	wide, narrow := strings.Split(filter, "."), strings.Split(other, ".")
	for i, word := range wide[:min(len(wide), len(narrow))] {
		if word == anySubject {
			return true
		}
		if word != narrow[i] && (word != anyWord || narrow[i] == anySubject) {
			return false
		}
	}
	return len(wide) == len(narrow)
}

// storesOnlyItsSubjects is false of a stream that copies other streams, or renames subjects.
func storesOnlyItsSubjects(stream *jetstream.StreamConfig) bool {
	return stream.Mirror == nil && len(stream.Sources) == 0 && stream.SubjectTransform == nil
}

// coversStream reports whether every message of a stream is known to match a filter.
func coversStream(filter string, stream *jetstream.StreamConfig) bool {
	isOutside := func(subject string) bool { return !covers(filter, subject) }
	return filter == anySubject || storesOnlyItsSubjects(stream) && !slices.ContainsFunc(stream.Subjects, isOutside)
}
