package json

import "golang.org/x/sys/cpu"

// Each function here does the work of its portable namesake, to which it jumps unless the processor has AVX2.

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 //nolint:unused // the assembly reads it

//go:noescape
func plainLength(b *block) int

//go:noescape
func copyPlain(to, from *block) int
