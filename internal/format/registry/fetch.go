package registry

import (
	"context"
	"errors"
	"net/http"

	"github.com/twmb/franz-go/pkg/sr"

	"aurora-sql/internal/base/sqlerr"
)

// The limits on a schema together with all that it refers to.
const (
	maxReferences = 256
	maxTotalSize  = 4 << 20
)

// Schema is the text of a schema, with those that it needs.
type Schema struct {
	Text string
	// References has each one after those that it refers to itself.
	References []Reference
}

// Reference is a schema that another uses: an Avro type, or a file that Protobuf imports.
type Reference struct{ Name, Text string }

var errTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "the schema is too large").
	WithDetail("A schema may have %d references, and take %d MB together with them.", maxReferences, maxTotalSize>>20)

// fetcher gathers one schema.
type fetcher struct {
	*Client
	Schema
	of   Type
	seen map[sr.SchemaReference]bool
	size int
}

func (f *fetcher) fetch(ctx context.Context, id int) error {
	found, err := f.api.SchemaByID(ctx, id)
	switch {
	case isMissing(err):
		return errUnknown
	case err != nil || found.Schema == "":
		return f.failure(err)
	case found.Type != f.of:
		return sqlerr.New(sqlerr.DatatypeMismatch, "it is of type %s, and not %s", found.Type, f.of).WithHint("Check the option format.")
	}
	f.Text, f.size, f.seen = found.Schema, len(found.Schema), map[sr.SchemaReference]bool{}
	if f.of == JSON { // whose messages can be read without it
		return nil
	}
	// Messages outlive the versions that have been deleted.
	return f.follow(sr.WithParams(ctx, sr.ShowDeleted), found.References)
}

var errUnknown = sqlerr.New(sqlerr.UndefinedObject, "the registry does not have it")

func (f *fetcher) follow(ctx context.Context, references []sr.SchemaReference) error {
	for _, reference := range references {
		identity := reference
		if f.of == Avro { // which cannot define a type twice, by whatever name
			identity.Name = ""
		}
		if f.seen[identity] {
			continue
		}
		if f.seen[identity] = true; len(f.seen) > maxReferences {
			return errTooLarge
		}
		found, err := f.api.SchemaByVersion(ctx, reference.Subject, reference.Version)
		if isMissing(err) {
			return sqlerr.New(sqlerr.UndefinedObject, `it refers to version %d of subject "%.200s", which the registry does not have`,
				reference.Version, reference.Subject)
		} else if err != nil {
			return f.failure(err)
		}
		if f.size += len(found.Schema.Schema); f.size > maxTotalSize {
			return errTooLarge
		}
		if err := f.follow(ctx, found.References); err != nil {
			return err
		}
		f.References = append(f.References, Reference{reference.Name, found.Schema.Schema})
	}
	return nil
}

func (f *fetcher) failure(cause error) error {
	if _, isLarge := errors.AsType[*http.MaxBytesError](cause); isLarge {
		return errTooLarge
	}
	return f.unavailable(cause)
}
