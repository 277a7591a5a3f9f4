// Package protobuf reads and writes Protocol Buffers, by the text of a .proto file.
//
// The library protocompile compiles the text. Messages are read here, since a dynamic message would allocate for each field.
package protobuf

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"text/scanner"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/base/sqlerr"
)

const (
	maxSchemaSize    = 1 << 20
	maxSchemaNesting = 100
	// mainFile is the name by which errors refer to the schema.
	mainFile = "schema"
)

// Schema is a compiled .proto file. It belongs to one goroutine, together with its messages.
type Schema struct {
	file     protoreflect.FileDescriptor
	messages map[protoreflect.FullName]*Message
	enums    map[protoreflect.FullName]map[int32][]byte
	reader
	writer
}

// Parse compiles a .proto file. It can import the given files, by name, and the well-known ones, but none from the disk.
func Parse(text string, imports map[string]string) (*Schema, error) {
	standard := protocompile.WithStandardImports(protocompile.CompositeResolver{})
	compiler := protocompile.Compiler{MaxParallelism: 1, Resolver: protocompile.ResolverFunc(func(name string) (protocompile.SearchResult, error) {
		if found, err := standard.FindFileByPath(name); err == nil {
			return found, nil
		}
		for _, files := range []map[string]string{{mainFile: text}, builtInFiles, imports} {
			if source, found := files[name]; found {
				return protocompile.SearchResult{Source: strings.NewReader(source)}, checkSize(source)
			}
		}
		return protocompile.SearchResult{}, &fs.PathError{Op: "import", Path: name, Err: fs.ErrNotExist}
	})}
	files, err := compiler.Compile(context.Background(), mainFile)
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid Protobuf schema: %.300s", err)
	}
	return &Schema{file: files[0], messages: map[protoreflect.FullName]*Message{}, enums: map[protoreflect.FullName]map[int32][]byte{}}, nil
}

// checkSize spares the compiler, which recurses without a limit.
func checkSize(source string) error {
	if len(source) > maxSchemaSize {
		return errors.New("it is larger than 1 MB")
	}
	var tokens scanner.Scanner
	tokens.Init(strings.NewReader(source))
	tokens.Mode, tokens.Error = scanner.GoTokens&^scanner.ScanRawStrings, func(*scanner.Scanner, string) {}
	for depth, token := 0, tokens.Scan(); token != scanner.EOF; token = tokens.Scan() {
		switch token {
		case '{', '[', '<':
			if depth++; depth > maxSchemaNesting {
				return errors.New("it is nested too deeply")
			}
		case '}', ']', '>':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

// Message finds a type of message by its name, with or without the package. An empty name stands for the first.
func (s *Schema) Message(name string) (*Message, error) {
	messages := s.file.Messages()
	if name == "" && messages.Len() > 0 {
		return s.compile(messages.Get(0)), nil
	} else if name == "" {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the Protobuf schema has no message")
	}
	for _, path := range []string{strings.TrimPrefix(strings.TrimPrefix(name, "."), string(s.file.Package())+"."), name} {
		if found := findMessage(messages, path); found != nil {
			return s.compile(found), nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `the Protobuf schema has no message "%s"`, name)
}

func findMessage(among protoreflect.MessageDescriptors, path string) protoreflect.MessageDescriptor {
	name, rest, isNested := strings.Cut(path, ".")
	found := among.ByName(protoreflect.Name(name))
	if found != nil && isNested {
		return findMessage(found.Messages(), rest)
	}
	return found
}
