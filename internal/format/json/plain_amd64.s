#include "textflag.h"

DATA  bytes<>+0(SB)/4, $0x02020202
DATA  bytes<>+4(SB)/4, $0x21212121
DATA  bytes<>+8(SB)/4, $0x5c5c5c5c
GLOBL bytes<>(SB), RODATA|NOPTR, $12

// LOAD reads the block at SI into Y0 to Y3.
#define LOAD \
	VMOVDQU      0(SI), Y0         \
	VMOVDQU      32(SI), Y1        \
	VMOVDQU      64(SI), Y2        \
	VMOVDQU      96(SI), Y3        \
	VPBROADCASTD bytes<>+0(SB), Y4 \
	VPBROADCASTD bytes<>+4(SB), Y5 \
	VPBROADCASTD bytes<>+8(SB), Y6

// STOPS sets a bit of result for each byte that is not plain. As signed numbers, the bytes beyond ASCII are less than the
// control characters, and flipping one bit puts the quote just above those.
#define STOPS(data, result) \
	VPXOR     Y4, data, Y7 \
	VPCMPGTB  Y7, Y5, Y7   \
	VPCMPEQB  Y6, data, Y8 \
	VPOR      Y7, Y8, Y7   \
	VPMOVMSKB Y7, result

// COUNT leaves the number of plain bytes in AX. TZCNT gives 64, and sets the carry, if it finds no bit.
#define COUNT \
	STOPS(Y0, AX)  \
	STOPS(Y1, BX)  \
	STOPS(Y2, CX)  \
	STOPS(Y3, DX)  \
	VZEROUPPER     \
	SHLQ    $32, BX \
	SHLQ    $32, DX \
	ORQ     BX, AX  \
	ORQ     DX, CX  \
	TZCNTQ  CX, CX  \
	ADDQ    $64, CX \
	TZCNTQ  AX, AX  \
	CMOVQCS CX, AX

// func plainLength(b *block) int
TEXT ·plainLength(SB), NOSPLIT, $0-16
	CMPB ·hasVectors(SB), $0
	JEQ  portable
	MOVQ b+0(FP), SI
	LOAD
	COUNT
	MOVQ AX, ret+8(FP)
	RET

portable:
	JMP ·plainLengthPortable(SB)

// func copyPlain(to, from *block) int
TEXT ·copyPlain(SB), NOSPLIT, $0-24
	CMPB    ·hasVectors(SB), $0
	JEQ     portable
	MOVQ    to+0(FP), DI
	MOVQ    from+8(FP), SI
	LOAD
	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	COUNT
	MOVQ    AX, ret+16(FP)
	RET

portable:
	JMP ·copyPlainPortable(SB)
