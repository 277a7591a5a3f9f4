package builtin

import "aurora-sql/internal/types"

func stringCast(from, to types.Kind, explicit bool) (function, bool) { return function{}, false }
