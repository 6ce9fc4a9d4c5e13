#include "textflag.h"

#define FMA(x, sum) VFMADD231PS x, x, sum

// ROUNDS adds x times x to each of ten sums, AX times.
#define ROUNDS(x, a, b, c, d, e, f, g, h, i, j) \
	VZEROALL; \
round: \
	FMA(x, a); FMA(x, b); FMA(x, c); FMA(x, d); FMA(x, e); \
	FMA(x, f); FMA(x, g); FMA(x, h); FMA(x, i); FMA(x, j); \
	DECQ AX; \
	JNZ  round; \
	VZEROUPPER

// func multiplyAddAVX512(rounds int)
TEXT ·multiplyAddAVX512(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), AX
	ROUNDS(Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7, Z8, Z9, Z10)
	RET

// func multiplyAddAVX2(rounds int)
TEXT ·multiplyAddAVX2(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), AX
	ROUNDS(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10)
	RET
