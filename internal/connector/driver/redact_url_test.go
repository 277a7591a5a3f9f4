package driver

import (
	"strings"
	"testing"
)

func TestAURLShowsNeitherItsUserNorTheValuesOfItsQuery(t *testing.T) {
	for url, want := range map[string]string{
		"https://host/path":           "https://host/path",
		"https://u:p@host/?a=1&b=2=3": "https://#@host/?a=#&b=#",
		"https://host/?token&dG9r==":  "https://host/?#&#",
		"https://u:p?w@host/":         "https://#",
		"https://host/?a=1@2&b=3":     "https://#",
	} {
		if got := RedactURLAndQuery(url); got != strings.ReplaceAll(want, "#", Hidden) {
			t.Errorf("%s is shown as %s", url, got)
		}
	}
}
