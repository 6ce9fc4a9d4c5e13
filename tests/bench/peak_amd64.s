#include "textflag.h"

#define FMA(sum) VFMADD231PS Z0, Z0, sum
#define NARROW(sum) VFMADD231PS Y0, Y0, sum

// func multiplyAddAVX512(rounds int)
TEXT ·multiplyAddAVX512(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), AX
	VZEROALL

round:
	FMA(Z1); FMA(Z2); FMA(Z3); FMA(Z4); FMA(Z5)
	FMA(Z6); FMA(Z7); FMA(Z8); FMA(Z9); FMA(Z10)
	DECQ AX
	JNZ  round
	VZEROUPPER
	RET

// func multiplyAddAVX2(rounds int)
TEXT ·multiplyAddAVX2(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), AX
	VZEROALL

round:
	NARROW(Y1); NARROW(Y2); NARROW(Y3); NARROW(Y4); NARROW(Y5)
	NARROW(Y6); NARROW(Y7); NARROW(Y8); NARROW(Y9); NARROW(Y10)
	DECQ AX
	JNZ  round
	VZEROUPPER
	RET
