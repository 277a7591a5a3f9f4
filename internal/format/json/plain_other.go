//go:build !amd64

package json

func plainLength(b *block) int { return plainLengthPortable(b) }

func copyPlain(to, from *block) int { return copyPlainPortable(to, from) }
