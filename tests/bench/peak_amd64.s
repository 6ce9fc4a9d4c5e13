#include "textflag.h"

#define FMA(sum) VFMADD231PS Z0, Z0, sum

// func multiplyAdd(rounds int)
TEXT ·multiplyAdd(SB), NOSPLIT, $0-8
	MOVQ rounds+0(FP), AX
	VZEROALL

round:
	FMA(Z1); FMA(Z2); FMA(Z3); FMA(Z4); FMA(Z5)
	FMA(Z6); FMA(Z7); FMA(Z8); FMA(Z9); FMA(Z10)
	DECQ AX
	JNZ  round
	VZEROUPPER
	RET
