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
