package files

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"aurora-sql/internal/connector/driver"
)

const localScheme = "file:"

// location is what the option url names.
type location struct {
	bucket string // empty for the server's own machine
	// path is absolute for a local place, and for S3 has no slash at either end. It stops before any pattern.
	path    string
	pattern []string // its segments, which are still percent-encoded
	// inURL has the options of S3 that the URL gives itself.
	inURL map[string]string
}

func isLocal(options driver.Options) bool { return isLocalURL(options.Text("url")) }

func isLocalURL(text string) bool { return strings.HasPrefix(strings.ToLower(text), localScheme) }

func redactURL(text string) string {
	if strings.HasPrefix(text, localScheme+"///") {
		return text
	}
	return driver.RedactURL(text)
}

func (l *location) isLocal() bool { return l.bucket == "" }

func (l *location) hasPattern() bool { return len(l.pattern) > 0 }

func parseLocation(options driver.Options) (*location, error) {
	text := options.Text("url")
	parsed, err := url.Parse(text) // its error would quote the URL
	if err != nil || strings.Contains(text, "#") || strings.Contains(parsed.Path, "\x00") {
		return nil, driver.InvalidOption("url", "must be a URL").WithHint("Characters such as %%, # and ? in a name, and / in a secret key, must be percent-encoded.")
	}
	l := &location{}
	segments := strings.Split(cmp.Or(parsed.RawPath, parsed.EscapedPath()), "/")
	if i := slices.IndexFunc(segments, func(s string) bool { return strings.ContainsAny(s, "*[") }); i >= 0 {
		segments, l.pattern = segments[:i], slices.DeleteFunc(slices.Clone(segments[i:]), func(s string) bool { return s == "" })
	}
	l.path, _ = url.PathUnescape(strings.Join(segments, "/")) // the whole has been parsed
	switch {
	case isLocalURL(text):
		return l, l.finishLocal(parsed, options)
	case parsed.Scheme == "s3" && parsed.Host != "":
		return l, l.finishS3(parsed, options)
	}
	return nil, driver.InvalidOption("url", "must begin with file:/// or s3://")
}

func (l *location) finishLocal(parsed *url.URL, options driver.Options) error {
	if parsed.Host != "" && parsed.Host != "localhost" || parsed.User != nil || !path.IsAbs(parsed.Path) {
		return driver.InvalidOption("url", "must have an absolute path, as in file:///var/data")
	}
	if parsed.RawQuery != "" || parsed.ForceQuery {
		return driver.InvalidOption("url", "cannot have a query for local files").WithHint("Write %%3F for ? in a name.")
	}
	for _, option := range s3Options {
		if options.Has(option.Name) {
			return driver.InvalidOption(option.Name, "does not apply to local files")
		}
	}
	l.path = path.Clean("/" + l.path)
	return nil
}

func (l *location) finishS3(parsed *url.URL, options driver.Options) error {
	l.bucket, l.path = parsed.Host, strings.Trim(l.path, "/")
	if slices.ContainsFunc(strings.Split(l.path, "/"), func(s string) bool { return s == "." || s == ".." }) {
		return driver.InvalidOption("url", "cannot have . or .. in a prefix")
	}
	secret, _ := parsed.User.Password()
	l.inURL = map[string]string{"access_key": parsed.User.Username(), "secret_key": secret}
	query, err := url.ParseQuery(parsed.RawQuery)
	for name, values := range query {
		if err != nil || name != "endpoint" && name != "region" || len(values) != 1 {
			return driver.InvalidOption("url", "can have only endpoint and region in its query")
		}
		l.inURL[name] = values[0]
	}
	if err != nil {
		return driver.InvalidOption("url", "has a query that is malformed")
	}
	for _, option := range s3Options {
		if l.inURL[option.Name] != "" && options.Has(option.Name) {
			return driver.InvalidOption(option.Name, "is also given in the URL")
		}
	}
	_, err = newBucket(l, options)
	return err
}

// option gives an option of S3, wherever it was written.
func (l *location) option(options driver.Options, name string) string {
	return cmp.Or(l.inURL[name], options.Text(name))
}
