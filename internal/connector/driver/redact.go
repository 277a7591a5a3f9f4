package driver

import "strings"

// RedactURL hides the user information of a URL, or of a list of them. A token may stand in place of a user's name, and an
// unescaped password may hold any character, so all is hidden from the scheme to the last @.
func RedactURL(text string) string {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return text
	}
	scheme, _, found := strings.Cut(text[:at], "://")
	if !found {
		return Hidden + text[at:]
	}
	return scheme + "://" + Hidden + text[at:]
}

// RedactURLAndQuery is RedactURL that also hides the values in a query, any of which may be a token.
func RedactURLAndQuery(text string) string {
	start, query, found := strings.Cut(text, "?")
	switch {
	case !found:
		return RedactURL(text)
	case strings.Contains(query, "@"): // the ? may be part of a password, or the @ part of a token
		scheme, _, _ := strings.Cut(RedactURL(text), Hidden)
		return scheme + Hidden
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, _, hasValue := strings.Cut(parameter, "=")
		if parameters[i] = Hidden; hasValue && !strings.HasSuffix(parameter, "=") { // a bare token may end with padding
			parameters[i] = name + "=" + Hidden
		}
	}
	return RedactURL(start) + "?" + strings.Join(parameters, "&")
}
