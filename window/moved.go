package window

import "aurora-sql/internal/base/saturating"

// Add is saturating.Add.
func Add(a, b int64) int64 { return saturating.Add(a, b) }

// Sub is saturating.Sub.
func Sub(a, b int64) int64 { return saturating.Sub(a, b) }
