package aggregate

import (
	"iter"
	"maps"
	"slices"

	"aurora-sql/internal/function/builtin"
)

// Declarations lists every overload of every aggregate, in order of name.
func Declarations() iter.Seq[builtin.Declaration] {
	return func(yield func(builtin.Declaration) bool) {
		for _, name := range slices.Sorted(maps.Keys(functions)) {
			for _, f := range functions[name] {
				if !yield(builtin.Declare(name, f.result, f.args...)) {
					return
				}
			}
		}
	}
}
