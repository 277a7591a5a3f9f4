package builtin

import (
	"slices"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/types"
)

// paddedFunctions lists those of character(n). Any other function gets it as text, without its padding.
func paddedFunctions() []function {
	const padded = types.Bpchar
	unpad := unaryText(func(dst, s []byte) ([]byte, error) { return append(dst, keys.Unpadded(s)...), nil })
	list := []function{
		cast(padded, text, Implicit, unpad),
		cast(padded, types.Varchar, Implicit, unpad),
		def("octet_length", types.Int4, total(byteCount), padded),
	}
	// A pattern sees the padding.
	for _, f := range slices.Concat(likeFunctions(), regexpFunctions()) {
		if f.result == types.Bool && slices.Contains([]string{"~~", "!~~", "~~*", "!~~*", "~", "!~", "~*", "!~*"}, f.name) {
			f.args = []types.Kind{padded, text}
			list = append(list, f)
		}
	}
	return list
}
