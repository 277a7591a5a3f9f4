package rewrite

import "aurora-sql/internal/function/predicate"

// Demand has moved to internal/function/predicate.
type Demand = predicate.Demand

// Demands has moved to internal/function/predicate.
var Demands = predicate.Demands
