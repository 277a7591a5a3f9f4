package message

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/registry"
)

const (
	registryOption = "registry"
	registryPrefix = registryOption + "_"
)

// accessOptions are those that a registry has of its own, under a prefix.
var accessOptions = slices.Concat(driver.LoginOptions, driver.TLSOptions)

var registryOptions = append([]driver.Option{
	{Name: registryOption, Type: driver.Text, Redact: driver.RedactURL, Doc: "The URL of a [schema registry](schemas.md#the-registry)."},
}, lists.Map(accessOptions, func(option driver.Option) driver.Option {
	option.Name, option.Doc = registryPrefix+option.Name, "For the registry: "+strings.ToLower(option.Doc[:1])+option.Doc[1:]
	return option
})...)

var registrySchemes = []driver.Scheme{{Name: "http", Port: 80}, {Name: "https", Port: 443, TLS: true}}

// Probe checks that the schema registry answers, if the connector has one.
func Probe(ctx context.Context, spec *driver.Spec) error {
	client, err := newRegistry(spec.Options)
	if client == nil {
		return err
	}
	return client.Probe(ctx)
}

// newRegistry gives nil for a connector that has no registry.
func newRegistry(options driver.Options) (*registry.Client, error) {
	access := driver.Options{Declared: accessOptions, Given: map[string]string{}}
	for _, option := range accessOptions {
		switch name := registryPrefix + option.Name; {
		case options.Has(name) && !options.Has(registryOption):
			return nil, driver.InvalidOption(name, "does not apply without the option registry")
		case options.Has(name):
			access.Given[option.Name] = options.Text(name)
		}
	}
	if !options.Has(registryOption) {
		return nil, nil
	}
	endpoint, err := access.Endpoint(options.Text(registryOption), registrySchemes)
	if err != nil {
		return nil, inRegistryOption(err)
	}
	if endpoint.URL.RawQuery != "" || strings.ContainsAny(endpoint.URL.Path, "@,") {
		return nil, driver.InvalidOption(registryOption, "must be one URL, without a query").
			WithHint("Characters such as #, / and ? in a password must be percent-encoded.")
	}
	config := registry.Config{URL: endpoint.URL, TLS: endpoint.TLS}
	if config.User, config.Password, err = access.Login(endpoint); err != nil {
		return nil, inRegistryOption(err)
	}
	return registry.NewClient(config)
}

// inRegistryOption turns an error in a connector's own url or accessOptions into one in those of its registry.
func inRegistryOption(err error) error {
	name, _ := errors.AsType[driver.OptionName](err)
	problem := strings.TrimPrefix(err.Error(), driver.InvalidOption(string(name), "").Error())
	renamed := driver.InvalidOption(strings.TrimSuffix(registryPrefix+string(name), "_url"), "%s", problem)
	renamed.Hint = sqlerr.From(err).Hint
	return renamed
}

// framer begins each of a sink's keys or values with the id of their schema, which it registers at the first.
type framer struct {
	client  *registry.Client
	subject string
	of      registry.Type
	text    string
	header  []byte
}

func newFramer(client *registry.Client, p part, of registry.Type, text string) *framer {
	suffix := "-value"
	if p.isKey {
		suffix = "-key"
	}
	return &framer{client: client, subject: cmp.Or(p.subject, p.spec.Name) + suffix, of: of, text: text}
}

func (f *framer) appendHeader(ctx context.Context, dst []byte) ([]byte, error) {
	if f.header == nil {
		id, err := f.client.Register(ctx, f.subject, f.of, f.text)
		if err != nil {
			return dst, err
		}
		f.header = registry.AppendHeader(nil, id)
	}
	return append(dst, f.header...), nil
}
