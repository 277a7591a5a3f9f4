package kinds_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
)

var rewrite = flag.Bool("rewrite", false, "write the tables of options into the manual")

// ends gives each kind of source and sink, under a name such as "kafka source".
func ends() map[string]*driver.End {
	all := map[string]*driver.End{}
	for _, kind := range kinds.All {
		if kind.Source != nil {
			all[string(kind.Name)+" source"] = &kind.Source.End
		}
		if kind.Sink != nil {
			all[string(kind.Name)+" sink"] = &kind.Sink.End
		}
	}
	return all
}

func TestKindsAreWhole(t *testing.T) {
	for _, kind := range kinds.All {
		switch {
		case kinds.Find(kind.Name) != kind || !plainName.MatchString(string(kind.Name)):
			t.Errorf("%q is not a name of its own that needs no quotes", kind.Name)
		case kind.Source != nil && (kind.Source.Probe == nil || kind.Source.Run == nil), kind.Sink != nil && (kind.Sink.Probe == nil || kind.Sink.Run == nil):
			t.Errorf("%s lacks Probe or Run", kind.Name)
		}
	}
}

var (
	plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	sentences = regexp.MustCompile("^[A-Z0-9`].*\\.$")
	// passwordName matches the options whose values commonly have passwords in them.
	passwordName = regexp.MustCompile(`(^|_)(password|secret|token|credentials|dsn|url|registry|headers|secret_key|secret_access_key|tls_key)$`)
)

func TestOptionsAreWellDeclared(t *testing.T) {
	for name, end := range ends() {
		for i, o := range end.Options {
			isNumber := o.Type == driver.Integer || o.Type == driver.Duration || o.Type == driver.Size
			for fault, found := range map[string]bool{
				"has a name that needs quotes":        !plainName.MatchString(o.Name),
				"is declared twice":                   slices.ContainsFunc(end.Options[:i], func(other driver.Option) bool { return other.Name == o.Name }),
				"has no type":                         o.Type == "",
				"is not described in whole sentences": !sentences.MatchString(o.Doc),
				"has a default that it refuses":       o.Default != "" && o.Check(o.Default) != nil,
				"is required, and has a default":      o.Required && o.Default != "",
				"has choices that do not fit it":      (o.Type == driver.Choice) != (len(o.Choices) > 0),
				"has a range that does not fit it":    o.Min > o.Max || !isNumber && o.Max != 0,
				"would show a password":               passwordName.MatchString(o.Name) && !o.MayHide(),
				"is a password that cannot change":    o.Type == driver.Password && o.Fixed,
			} {
				if found {
					t.Errorf("option %s of the %s %s", o.Name, name, fault)
				}
			}
		}
	}
}

var marked = regexp.MustCompile(`(?s)<!-- options of (\w+ \w+) -->\n.*?<!-- end of options -->`)

func TestTheManualListsTheOptions(t *testing.T) {
	pages, err := filepath.Glob("../../../docs/connectors/*.md")
	if err != nil {
		t.Fatal(err)
	}
	all, unlisted := ends(), ends()
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		want := marked.ReplaceAllStringFunc(string(text), func(section string) string {
			name := marked.FindStringSubmatch(section)[1]
			if delete(unlisted, name); all[name] == nil {
				t.Errorf("%s lists the options of the %s, which does not exist", page, name)
				return section
			}
			return fmt.Sprintf("<!-- options of %s -->\n\n%s\n<!-- end of options -->", name, table(all[name].Options))
		})
		if want != string(text) && !*rewrite {
			t.Errorf("%s is out of date: run go test ./internal/connector/kinds -rewrite", page)
		} else if want != string(text) {
			if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name := range unlisted {
		t.Errorf("no page in docs/connectors has the line <!-- options of %s -->", name)
	}
}

func table(options []driver.Option) string {
	text := "| Option | Value | Default | Meaning |\n|---|---|---|---|\n"
	for _, o := range options {
		value, initial, meaning := string(o.Type), "", strings.ReplaceAll(o.Doc, "|", `\|`)
		if o.Type == driver.Choice {
			value = "`" + strings.Join(o.Choices, "`, `") + "`"
		} else if least, most := o.Range(); most != "" {
			value = fmt.Sprintf("%s to %s", least, most)
		}
		if o.Required {
			initial = "Required"
		} else if o.Default != "" {
			initial = "`" + o.Default + "`"
		}
		if o.Fixed {
			meaning += " It cannot be altered."
		}
		text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", o.Name, value, cmp.Or(initial, "None"), meaning)
	}
	return text
}
