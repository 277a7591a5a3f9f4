package main

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
)

// field is a column of a stream, as a member of a JSON object.
type field struct {
	name     string
	isNumber bool
}

func (s stream) fields() (fields []field) {
	_, definition, _ := strings.Cut(schema, "CREATE STREAM "+streamNames[s])
	definition, _, _ = strings.Cut(definition, ";")
	for _, column := range regexp.MustCompile(`(\w+) (bigint|text|timestamp)\b`).FindAllStringSubmatch(definition, -1) {
		fields = append(fields, field{column[1], column[2] == "bigint"})
	}
	return fields
}

// objects gives each of a stream's events in a batch as a new JSON object. The generator makes no text that needs escaping.
func (b batch) objects(s stream) iter.Seq[[]byte] {
	fields := s.fields()
	return func(yield func([]byte) bool) {
		var object []byte
		for line := range bytes.Lines(b[s]) {
			object, line = append(object[:0], '{'), line[:len(line)-1]
			for _, f := range fields {
				var value []byte
				value, line, _ = bytes.Cut(line, []byte(","))
				object = append(append(append(object, '"'), f.name...), `":`...)
				if f.isNumber {
					object = append(append(object, value...), ',')
				} else {
					object = append(append(append(object, '"'), value...), `",`...)
				}
			}
			object[len(object)-1] = '}' // replaces the last field's comma
			if !yield(bytes.Clone(object)) {
				return
			}
		}
	}
}
