#include "textflag.h"

// MATCH sets a bit of result for each of the 32 bytes at offset(SI) that is in one of Y0 to Y5.
#define MATCH(offset, result) \
	VMOVDQU   offset(SI), Y6 \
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

// func markStopsAVX2(bitmap []uint64, data []byte, set *stopSet)
TEXT ·markStopsAVX2(SB), NOSPLIT, $0-56
	MOVQ  bitmap_base+0(FP), DI
	MOVQ  bitmap_len+8(FP), CX
	MOVQ  data_base+24(FP), SI
	MOVQ  set+48(FP), AX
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
	VZEROUPPER

done:
	RET
