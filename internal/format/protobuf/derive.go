package protobuf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/types"
)

const timestampType = "google.protobuf.Timestamp"

// derivedTypes leaves out those that are written as strings.
var derivedTypes = map[types.Kind]string{
	types.Bool: "bool", types.Int2: "int32", types.Int4: "int32", types.Int8: "int64", types.Float4: "float", types.Float8: "double",
	types.Bytea: "bytes", types.Timestamptz: timestampType,
}

// Derive gives a .proto file whose first message is for records of a shape, whose names are identifiers.
func Derive(shape *datum.Shape) string {
	var messages strings.Builder
	header := "syntax = \"proto3\";\n"
	for shapes, i := []*datum.Shape{shape}, 0; i < len(shapes); i++ {
		fmt.Fprintf(&messages, "\nmessage %s {\n", shapes[i].Name)
		for position, f := range shapes[i].Fields {
			label, name := "", cmp.Or(derivedTypes[f.Type.Element().Kind], "string")
			switch {
			case f.Record != nil:
				if name = f.Record.Name; !slices.Contains(shapes, f.Record) {
					shapes = append(shapes, f.Record)
				}
			case f.Type.IsArray():
				label = "repeated "
			case !f.NotNull && name != timestampType: // so that NULL is not zero
				label = "optional "
			}
			fmt.Fprintf(&messages, "  %s%s %s = %d;\n", label, name, f.Name, position+1)
		}
		messages.WriteString("}\n")
	}
	if strings.Contains(messages.String(), timestampType) {
		header += "\nimport \"google/protobuf/timestamp.proto\";\n"
	}
	return header + messages.String()
}
