package conformance

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// codeSpan is a fenced block or inline code, in which brackets are no link.
	codeSpan = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	// relativeLink has a file and an anchor, either of which may be empty.
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksInDocumentsLeadSomewhere(t *testing.T) {
	root := os.DirFS("..")
	for _, pattern := range []string{"*.md", "*/*.md"} {
		pages, err := fs.Glob(root, pattern)
		check(t, err)
		for _, page := range pages {
			prose := codeSpan.ReplaceAllString(readDocument(t, page), "")
			for _, link := range relativeLink.FindAllStringSubmatch(prose, -1) {
				target, anchor := page, link[2]
				if link[1] != "" {
					target = path.Join(path.Dir(page), link[1])
				}
				if _, err := fs.Stat(root, target); err != nil {
					t.Errorf("%s links to %s, which does not exist", page, target)
				} else if anchor != "" && !slices.Contains(anchorsOf(readDocument(t, target)), anchor) {
					t.Errorf("%s links to %s#%s, but that page has no such heading", page, target, anchor)
				}
			}
		}
	}
}

// anchorsOf names the headings of a page as GitHub does.
func anchorsOf(text string) (anchors []string) {
	for _, heading := range pageHeading.FindAllStringSubmatch(text, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
