#include "go_asm.h"
#include "textflag.h"

// MATCH sets a bit of result for each of the 32 bytes at offset(SI) that is in one of Y0 to Y5.
// Y13 gathers the bits of all the bytes.
#define MATCH(offset, result) \
	VMOVDQU   offset(SI), Y6 \
	VPOR      Y6, Y13, Y13   \
	VPCMPEQB  Y0, Y6, Y7     \
	VPCMPEQB  Y1, Y6, Y8     \
	VPCMPEQB  Y2, Y6, Y9     \
	VPCMPEQB  Y3, Y6, Y10    \
	VPCMPEQB  Y4, Y6, Y11    \
	VPCMPEQB  Y5, Y6, Y12    \
	VPOR      Y7, Y8, Y7     \
	VPOR      Y9, Y10, Y9    \
	VPOR      Y11, Y12, Y11  \
	VPOR      Y7, Y9, Y7     \
	VPOR      Y7, Y11, Y7    \
	VPMOVMSKB Y7, result

// func markStopsAVX2(bitmap []uint64, data []byte, set *stopSet) (isASCII bool)
TEXT ·markStopsAVX2(SB), NOSPLIT, $0-57
	MOVQ  bitmap_base+0(FP), DI
	MOVQ  bitmap_len+8(FP), CX
	MOVQ  data_base+24(FP), SI
	MOVQ  set+48(FP), AX
	VPXOR Y13, Y13, Y13
	TESTQ CX, CX
	JZ    done

	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3
	VPBROADCASTB 4(AX), Y4
	VPBROADCASTB 5(AX), Y5

block:
	MATCH(0, AX)
	MATCH(32, BX)
	MOVL AX, 0(DI)
	MOVL BX, 4(DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  block

done:
	VPMOVMSKB Y13, AX
	TESTL     AX, AX
	SETEQ     isASCII+56(FP)
	VZEROUPPER
	RET

// TAKE moves the lowest set bit of AX, as a position past DX, to offset(R10).
#define TAKE(offset) \
	TZCNTQ AX, BX \
	BLSRQ  AX, AX \
	ADDL   DX, BX \
	MOVL   BX, offset(R10)

// func listStopsBMI(list []uint32, bitmap []uint64, from int) (count int)
//
// It writes four positions at a time whether or not there are so many, since a branch for each
// would be mispredicted once a word. Those too many are overwritten.
TEXT ·listStopsBMI(SB), NOSPLIT, $0-64
	MOVQ list_base+0(FP), DI
	MOVQ list_len+8(FP), R8
	MOVQ bitmap_base+24(FP), SI
	MOVQ bitmap_len+32(FP), R9
	MOVQ from+48(FP), CX
	SUBQ $64, R8             // the greatest count that leaves room for a word
	MOVQ CX, R11
	SHRQ $6, R11             // the word
	MOVQ $-1, R12
	SHLQ CX, R12             // its bits that count
	XORQ CX, CX              // the count

word:
	CMPQ    R11, R9
	JGE     listed
	CMPQ    CX, R8
	JGT     listed
	MOVQ    (SI)(R11*8), AX
	ANDQ    R12, AX
	MOVQ    $-1, R12
	MOVQ    R11, DX
	SHLQ    $6, DX
	INCQ    R11
	LEAQ    (DI)(CX*4), R10
	POPCNTQ AX, BX
	ADDQ    BX, CX

four:
	TAKE(0)
	TAKE(4)
	TAKE(8)
	TAKE(12)
	ADDQ  $16, R10
	TESTQ AX, AX
	JNZ   four
	JMP   word

listed:
	MOVQ CX, count+56(FP)
	RET

// FIELDS puts the buffer of the columnFields at AX in SI, its bounds in R8 and their step, in bytes, in R9.
#define FIELDS \
	MOVQ columnFields_buffer(AX), SI \
	MOVQ columnFields_bounds(AX), R8 \
	MOVQ columnFields_step(AX), R9   \
	SHLQ $2, R9

// FIELD puts the start of the next field in AX, and its length in BX.
#define FIELD \
	MOVL (R8), AX  \
	MOVL 4(R8), BX \
	ADDQ R9, R8    \
	INCL AX        \
	SUBL AX, BX

// func copyStringsAVX2(to *byte, at int, ends []uint32, fields *columnFields, null, nullMask uint64) (taken int)
TEXT ·copyStringsAVX2(SB), NOSPLIT, $0-72
	MOVQ to+0(FP), DI
	MOVQ at+8(FP), DX
	MOVQ ends_base+16(FP), R10
	MOVQ ends_len+24(FP), R11
	MOVQ fields+40(FP), AX
	MOVQ (columnFields_null+8)(AX), R12
	FIELDS
	XORQ CX, CX
	JMP  more

field:
	FIELD
	CMPQ BX, R12
	JEQ  maybeNull

text:
	LEAQ (DI)(DX*1), R13
	ADDQ BX, DX

piece:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (R13)
	ADDQ    $32, AX
	ADDQ    $32, R13
	SUBQ    $32, BX
	JGT     piece
	MOVL    DX, (R10)(CX*4)
	INCQ    CX

more:
	CMPQ CX, R11
	JLT  field

copied:
	MOVQ CX, taken+64(FP)
	VZEROUPPER
	RET

maybeNull:
	MOVQ (SI)(AX*1), R13
	ANDQ nullMask+56(FP), R13
	CMPQ R13, null+48(FP)
	JNE  text
	JMP  copied

// The 16 bytes from offset n shuffle n leading bytes to the end, and zeros before them.
DATA alignRight<>+0(SB)/8, $-1
DATA alignRight<>+8(SB)/8, $-1
DATA alignRight<>+16(SB)/8, $0x0706050403020100
DATA alignRight<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL alignRight<>(SB), RODATA|NOPTR, $32

#define SPREAD(pattern, register) \
	MOVL         pattern, AX  \
	VMOVD        AX, register \
	VPBROADCASTD register, register

// func parseDigitsAVX2(values []int64, limit uint32, fields *columnFields) (taken int)
TEXT ·parseDigitsAVX2(SB), NOSPLIT, $0-48
	SPREAD($0x30303030, X1)  // '0'
	SPREAD($0x09090909, X2)
	SPREAD($0x010a010a, X3)  // 10 and 1, as bytes
	SPREAD($0x00010064, X4)  // 100 and 1
	SPREAD($0x00012710, X5)  // 10,000 and 1
	MOVQ values_base+0(FP), DI
	MOVQ values_len+8(FP), R11
	MOVL limit+24(FP), R12
	MOVQ fields+32(FP), AX
	LEAQ alignRight<>+1(SB), R10
	FIELDS
	XORQ CX, CX
	JMP  more

field:
	FIELD
	DECL       BX
	CMPL       BX, R12
	JCC        parsed
	VMOVDQU    (SI)(AX*1), X0
	VPSUBB     X1, X0, X0
	VPSHUFB    (R10)(BX*1), X0, X0
	VPSUBUSB   X2, X0, X6
	VPTEST     X6, X6
	JNZ        parsed
	VPMADDUBSW X3, X0, X0
	VPMADDWD   X4, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X5, X0, X0          // the first eight digits, and the last
	VMOVQ      X0, AX
	MOVL       AX, BX
	SHRQ       $32, AX
	IMUL3Q     $100000000, BX, BX
	ADDQ       BX, AX
	MOVQ       AX, (DI)(CX*8)
	INCQ       CX

more:
	CMPQ CX, R11
	JLT  field

parsed:
	MOVQ CX, taken+40(FP)
	RET
