package webhook

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"aurora-sql/internal/connector/driver"
)

const maxHeaderBytes = 64 << 10

// reserved has the headers that frame a request, or that the sink writes itself.
var reserved = []string{"Connection", "Content-Encoding", "Content-Length", "Expect", "Host", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	keyHeader, replacesHeader, idHeader, timeHeader, signatureHeader, bodySignatureHeader}

// readHeaders reads the option headers. Its errors quote nothing of it, since a token may stand anywhere in a mistake.
func readHeaders(text string) (http.Header, error) {
	if len(text) > maxHeaderBytes {
		return nil, driver.InvalidOption("headers", "cannot be longer than %d bytes", maxHeaderBytes)
	}
	fields, ok := splitHeaders(strings.TrimSpace(text))
	if !ok {
		return nil, driver.InvalidOption("headers", `must be a JSON object of strings, or lines of "Name: value"`)
	}
	headers := http.Header{}
	for _, field := range fields {
		switch name := http.CanonicalHeaderKey(field.name); {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, driver.InvalidOption("headers", "has a name that is not valid in HTTP")
		case !httpguts.ValidHeaderFieldValue(field.value):
			return nil, driver.InvalidOption("headers", "has a value with a line break or another control character")
		case slices.Contains(reserved, name):
			return nil, driver.InvalidOption("headers", "cannot set %s", name)
		default:
			headers.Add(name, strings.TrimSpace(field.value))
		}
	}
	return headers, nil
}

type field struct{ name, value string }

func splitHeaders(text string) (fields []field, ok bool) {
	if strings.HasPrefix(text, "{") {
		var object map[string]string
		err := json.Unmarshal([]byte(text), &object)
		for name, value := range object {
			fields = append(fields, field{name, value})
		}
		return fields, err == nil
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			name, value, found := strings.Cut(line, ":")
			if !found {
				return nil, false
			}
			fields = append(fields, field{name, value})
		}
	}
	return fields, true
}
