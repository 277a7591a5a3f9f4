package debezium

import "aurora-sql/internal/format/datum"

// placeholder stands for a large value that an update did not change, and that PostgreSQL therefore did not log.
const placeholder = "__debezium_unavailable_value"

// IsUnavailable reports whether a value, which may be nil, is the placeholder in the form that it takes for some type.
func IsUnavailable(v datum.Value) bool {
	switch v.Kind() {
	case datum.String, datum.Bytes, datum.JSON:
		switch string(v[0].Bytes) {
		case placeholder, "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==", `{"` + placeholder + `":"` + placeholder + `"}`: // text, base64 and hstore
			return true
		}
	case datum.Record:
		return len(v) == 2 && string(v[1].Name) == placeholder
	case datum.Array:
		if len(v) == 2 { // an array of UUIDs has one that is made from the placeholder
			return IsUnavailable(v[1:]) || string(v[1].Bytes) == "b68a35a7-17ad-35b3-af2a-ae46edb4545a"
		}
		return spellsPlaceholder(v[1:])
	}
	return false
}

func spellsPlaceholder(elements []datum.Node) bool {
	if len(elements) != len(placeholder) {
		return false
	}
	for i, element := range elements {
		if element.Kind != datum.Int || element.Int != int64(placeholder[i]) {
			return false
		}
	}
	return true
}
